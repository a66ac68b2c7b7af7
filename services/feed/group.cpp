#include "services/feed/group.hpp"

#include <algorithm>

#include "storage/bytes/varint.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::feed {
namespace {

// Batches and findings are counted apart, so cursors are compared part by part.
Cursor later_of(Cursor left, Cursor right) {
  return {std::max(left.position, right.position), std::max(left.number, right.number)};
}

Cursor earlier_of(Cursor left, Cursor right) {
  return {std::min(left.position, right.position), std::min(left.number, right.number)};
}

}  // namespace

// A cluster partitions by the first bytes of this hash, so those would leave most of a worker's shares empty.
std::size_t Group::share_of(std::string_view match) {
  return static_cast<unsigned char>(storage::sha256({match}).back()) % kShares;
}

bool Group::Share::has_acknowledged_all() const {
  return sent && later_of(acknowledged, *sent) == acknowledged;
}

void Group::Share::hand_to(MemberId member, std::uint64_t epoch) {
  owner = member;
  since = epoch;
  sent = received = acknowledged;
}

Group::Group(Cursor start) { shares_.fill({.acknowledged = start, .received = start, .sent = start}); }

std::string Group::encode() const {
  storage::ByteWriter out;
  out.varint(members_.size());
  for (const auto& [id, member] : members_) {
    for (const std::uint64_t number : {id, member.epoch, static_cast<std::uint64_t>(member.lease.count())})
      out.varint(number);
  }
  for (const Share& share : shares_) {
    for (const std::uint64_t number : {share.acknowledged.position, share.acknowledged.number, share.owner,
                                       share.since, share.received.position, share.received.number})
      out.varint(number);
  }
  return std::string(out.view());
}

Group Group::decode(std::string_view bytes, Clock::time_point now) {
  Group group({});
  storage::ByteReader in(bytes);
  for (std::uint64_t left = in.varint(); left != 0; --left) {
    Member& member = group.members_[in.varint()];
    member = {in.varint(), std::chrono::milliseconds(static_cast<std::uint32_t>(in.varint())), now};
  }
  for (Share& share : group.shares_) {
    share = {{in.varint(), in.varint()}, in.varint(), in.varint(), {in.varint(), in.varint()}};
    if (share.owner != 0 && !group.has(share.owner)) throw storage::Damage("a group's share has no member");
  }
  return group;
}

void Group::join(MemberId member, std::uint64_t epoch, std::chrono::milliseconds lease,
                 Clock::time_point now) {
  // After a restore, a member may come from an epoch that is not on record, in which it had other shares.
  if (has(member) && epoch > epoch_of(member)) leave(member);
  Member& joined = members_.try_emplace(member, Member{epoch}).first->second;
  joined.lease = lease;
  joined.heard_at = now;
}

void Group::keep_alive(MemberId member, Clock::time_point now) {
  if (has(member)) members_[member].heard_at = now;
}

void Group::leave(MemberId member) {
  members_.erase(member);
  for (Share& share : shares_) {
    if (share.owner == member) share.hand_to(0, 0);
  }
}

bool Group::expire(Clock::time_point now) {
  const std::size_t before = members_.size();
  for (auto next = members_.begin(); next != members_.end();) {
    const auto [id, member] = *next++;
    if (now - member.heard_at > member.lease) leave(id);
  }
  return members_.size() != before;
}

bool Group::covers(MemberId member, std::uint64_t epoch, const Share& share) const {
  return share.owner == member && share.since <= epoch && has(member) && epoch <= epoch_of(member);
}

void Group::note_received(MemberId member, std::uint64_t epoch, Cursor cursor) {
  for (Share& share : shares_) {
    if (!covers(member, epoch, share)) continue;
    share.received = later_of(share.received, cursor);
    if (!share.sent) share.sent = share.received;
    // What was passed over since the last acknowledgement needs none.
    if (share.has_acknowledged_all()) share.acknowledged = later_of(share.acknowledged, share.received);
  }
}

void Group::note_acknowledged(MemberId member, std::uint64_t epoch, Cursor cursor) {
  for (Share& share : shares_) {
    if (!covers(member, epoch, share)) continue;
    share.acknowledged = later_of(share.acknowledged, cursor);
    share.received = later_of(share.received, cursor);
  }
}

// Which shares are a member's due does not depend on which are busy. Otherwise one that joins would be left
// with the idle ones, since those are always the first that can move.
bool Group::give_shares(MemberId member) {
  const auto rank = static_cast<std::size_t>(std::distance(members_.begin(), members_.find(member)));
  const std::uint64_t epoch = epoch_of(member) + 1;
  for (std::size_t place = 0; place < kShares; ++place) {
    Share& share = shares_[place];
    const bool is_due = place % members_.size() == rank && share.owner != member;
    if (share.owner != 0 && !(is_due && share.has_acknowledged_all())) continue;
    share.hand_to(member, epoch);
    members_[member].epoch = epoch;
  }
  return epoch_of(member) == epoch;
}

std::optional<Cursor> Group::start_for(MemberId member) const {
  std::optional<Cursor> start;
  for (const Share& share : shares_) {
    if (share.owner == member) start = earlier_of(start.value_or(share.received), share.received);
  }
  return start;
}

bool Group::send(const WireMessage& framed) {
  Share& share = shares_[share_of(framed.message.match)];
  const Message::Kind kind = framed.message.kind;
  const bool is_numbered = kind == Message::Kind::finding || kind == Message::Kind::let_go;
  if (is_numbered ? framed.number < share.received.number : framed.message.position < share.received.position)
    return false;
  share.sent = later_of(share.sent.value_or(share.received), framed.end.value_or(Cursor()));
  return true;
}

Cursor Group::least_acknowledged() const {
  Cursor least = shares_.front().acknowledged;
  for (const Share& share : shares_) least = earlier_of(least, share.acknowledged);
  return least;
}

Cursor Group::most_received() const {
  Cursor most;
  for (const Share& share : shares_) most = later_of(most, share.received);
  return most;
}

}  // namespace hindsight::feed

#include "services/feed/groups.hpp"

#include <set>

#include "services/feed/peer_request.hpp"
#include "storage/bytes/varint.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::feed {
namespace {

constexpr const char* kGroupPrefix = "group/";

std::string selection_of(const FeedRequest& request) {
  storage::ByteWriter out;
  for (const bool wanted : {request.events, request.findings}) out.varint(wanted ? 1 : 0);
  for (const std::vector<std::string>* list : {&request.matches, &request.sources}) {
    const std::set<std::string> names(list->begin(), list->end());
    out.varint(names.size());
    for (const std::string& name : names) out.text(name);
  }
  return std::string(storage::bytes_of(storage::sha256({out.view()})));
}

}  // namespace

Groups::Kept* Groups::find(const std::string& name) {
  if (const auto found = kept_.find(name); found != kept_.end()) return &found->second;
  const std::optional<std::string> bytes = store_->database().get(kGroupPrefix + name);
  if (!bytes) return nullptr;
  storage::ByteReader in(*bytes);
  const std::string selection(in.text());
  if (!marks_->holds(in.text())) marks_->refuse_other_history();
  return &kept_.emplace(name, Kept{selection, Group::decode(in.rest(), Group::Clock::now())}).first->second;
}

Groups::Kept& Groups::existing(const std::string& name) {
  Kept* kept = find(name);
  if (kept == nullptr) throw Refusal("there is no such group; it may have been deleted");
  return *kept;
}

// A lost acknowledgement only repeats messages. A lost change of owners could have an epoch used twice, and a
// cursor taken to cover a share that it does not, so that is synced before anyone hears of it.
void Groups::save(const std::string& name, Kept& kept) {
  storage::ByteWriter out;
  out.text(kept.selection);
  out.text(marks_->mark_of(kept.group.most_received()));
  out.append(kept.group.encode());
  store_->database().put(kGroupPrefix + name, out.view(), !kept.is_durable);
  kept.is_durable = true;
}

void Groups::create(const std::string& name, const FeedRequest& request, Cursor start) {
  Kept made{selection_of(request), Group(start), false};
  save(name, made);
}

Groups::Kept& Groups::joined(const std::string& name, const FeedRequest& request) {
  Kept& kept = existing(name);
  if (kept.selection != selection_of(request)) {
    throw Refusal(
        "the group was made for other events, findings, matches or sources; ask for the same, or use another "
        "group");
  }
  if (!kept.group.has(request.member) && kept.group.members() == Group::kShares)
    throw Error("the group has {} members already", Group::kShares);
  kept.group.join(request.member, request.epoch, request.lease, Group::Clock::now());
  return kept;
}

Cursor Groups::open(const std::string& name, const FeedRequest& request) {
  return joined(name, request).group.least_acknowledged();
}

void Groups::note_fetch(const std::string& name, const FeedRequest& request) {
  joined(name, request).group.note_received(request.member, request.epoch, request.cursor.value_or(Cursor()));
}

Group& Groups::deal(const std::string& name, const FeedRequest& request) {
  Kept& kept = existing(name);
  if (kept.group.has(request.member) && kept.group.give_shares(request.member)) kept.is_durable = false;
  if (!kept.is_durable) save(name, kept);
  return kept.group;
}

void Groups::acknowledge(const std::string& name, const FeedRequest& request) {
  Kept& kept = existing(name);
  kept.group.keep_alive(request.member, Group::Clock::now());
  kept.group.note_acknowledged(request.member, request.epoch, request.cursor.value_or(Cursor()));
  save(name, kept);
}

void Groups::keep_alive(const std::string& name, Group::MemberId member) {
  existing(name).group.keep_alive(member, Group::Clock::now());
}

void Groups::leave(const std::string& name, Group::MemberId member) {
  Kept& kept = existing(name);
  kept.group.leave(member);
  save(name, kept);
}

std::vector<ListedName> Groups::list(const std::string& prefix, const std::string& after, std::size_t most) {
  std::vector<ListedName> listed;
  listed.reserve(most);
  for (std::string& name : store_->database().keys_under(kGroupPrefix + prefix, after, most)) {
    const Group& group = existing(prefix + name).group;
    listed.push_back(
        {std::move(name), group.least_acknowledged(), static_cast<std::uint32_t>(group.members())});
  }
  return listed;
}

void Groups::forget(const std::string& name) {
  if (existing(name).group.members() != 0)
    throw Refusal("the group has members; stop them first, and wait out the lease of any that was killed");
  store_->database().erase(kGroupPrefix + name);
  kept_.erase(name);
}

void Groups::expire(Group::Clock::time_point now) {
  for (auto& [name, kept] : kept_) {
    if (kept.group.expire(now)) save(name, kept);
  }
  std::erase_if(kept_, [](const auto& entry) { return entry.second.group.members() == 0; });
}

}  // namespace hindsight::feed

#pragma once

#include <array>
#include <chrono>
#include <map>
#include <string>

#include "services/subscriber/feed_protocol.hpp"

namespace hindsight::feed {

// Who in a group has which matches, and how far each has got. It does no I/O, and has no clock of its own.
//
// Each match belongs to one of kShares shares, and a share to at most one member. A member reads the log with
// one cursor, which goes back when it is given a share that is further behind. Its epoch then rises, so that
// a cursor from before is never taken to cover the new share.
class Group {
 public:
  using Clock = std::chrono::steady_clock;
  using MemberId = std::uint64_t;

  static constexpr std::size_t kShares = 64;
  // Stored groups depend on this, so it must never change.
  static std::size_t share_of(std::string_view match);

  explicit Group(Cursor start);
  // Its members start a fresh lease. Throws Damage if the bytes are malformed.
  static Group decode(std::string_view bytes, Clock::time_point now);
  std::string encode() const;

  std::size_t members() const { return members_.size(); }
  bool has(MemberId member) const { return members_.contains(member); }
  // Admits a member, or renews its lease. `epoch` is that of its last page.
  void join(MemberId member, std::uint64_t epoch, std::chrono::milliseconds lease, Clock::time_point now);
  // This and the next three calls ignore one that is not a member.
  void keep_alive(MemberId member, Clock::time_point now);
  void leave(MemberId member);
  // The member has been given, or has handled, all that lies before a cursor of that epoch.
  void note_received(MemberId member, std::uint64_t epoch, Cursor cursor);
  void note_acknowledged(MemberId member, std::uint64_t epoch, Cursor cursor);
  // Those whose lease has run out leave. Returns false if there were none.
  bool expire(Clock::time_point now);

  // Gives a member that wants work every share that has no owner. Of its fair part of the shares, it also
  // gets those whose owners have acknowledged all that they were sent. Returns false if it got none.
  bool give_shares(MemberId member);
  std::uint64_t epoch_of(MemberId member) const { return members_.at(member).epoch; }
  // Where its next page starts. Empty if it has no share.
  std::optional<Cursor> start_for(MemberId member) const;
  bool owns(MemberId member, std::string_view match) const {
    return shares_[share_of(match)].owner == member;
  }
  // Records that the message is sent to the member that owns its match. Returns false, and records nothing,
  // if that member already has it.
  bool send(const WireMessage& framed);

  // All before the first has been acknowledged, and nothing after the second is known to have been received.
  Cursor least_acknowledged() const;
  Cursor most_received() const;

 private:
  struct Share {
    Cursor acknowledged{};
    MemberId owner = 0;       // 0 for nobody.
    std::uint64_t since = 0;  // The epoch in which the owner was given it.
    Cursor received{};        // The owner has all before this.
    // Just past the last message that went out. After a restart that is unknown until the owner asks again.
    std::optional<Cursor> sent{};

    bool has_acknowledged_all() const;
    void hand_to(MemberId member, std::uint64_t epoch);
  };

  struct Member {
    std::uint64_t epoch = 0;
    std::chrono::milliseconds lease{};
    Clock::time_point heard_at{};
  };

  bool covers(MemberId member, std::uint64_t epoch, const Share& share) const;

  std::array<Share, kShares> shares_;
  std::map<MemberId, Member> members_;
};

}  // namespace hindsight::feed

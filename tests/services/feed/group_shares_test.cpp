// How a group deals out its shares, with no sockets.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <set>

#include "services/feed/group.hpp"

namespace hindsight::feed {
namespace {

// Members that fetch, handle and acknowledge in any order, while pages are lost and the recorder restarts.
class GroupPlay {
 public:
  GroupPlay(std::uint32_t seed, bool members_die) : random_(seed), members_die_(members_die) {
    for (std::uint64_t position = 0; position < kPositions; ++position)
      unhandled_[log_.emplace_back(fmt::format("m{}", random_() % 20))].insert(position);
  }

  void play() {
    for (int step = 0; step < 200'000 && handled_ < kPositions; ++step) {
      if (members_.size() < 4 && random_() % 40 == 0) members_.push_back({++last_id_});
      if (members_.empty()) continue;
      const auto member = members_.begin() + static_cast<std::ptrdiff_t>(random_() % members_.size());
      const auto choice = random_() % 100;
      if (choice == 0) {
        group_ = Group::decode(group_.encode(), {});
      } else if (choice == 1 && members_die_) {
        group_.leave(member->id);
        members_.erase(member);
      } else if (choice < 25) {
        group_.note_acknowledged(member->id, member->given_epoch, member->given);
      } else {
        member->unread.empty() ? fetch(*member) : handle(*member);
      }
    }
    EXPECT_EQ(handled_, kPositions);
    EXPECT_GT(workers_.size(), 1);
  }

 private:
  static constexpr std::uint64_t kPositions = 400;

  struct Member {
    Group::MemberId id = 0;
    Cursor fetched{};
    std::uint64_t epoch = 0;
    Cursor given{};
    std::uint64_t given_epoch = 0;
    std::deque<std::uint64_t> unread{};
  };

  void fetch(Member& member) {
    group_.join(member.id, member.epoch, {}, {});
    group_.note_received(member.id, member.epoch, member.fetched);
    group_.give_shares(member.id);
    const std::optional<Cursor> start = group_.start_for(member.id);
    if (!start) return;
    const std::uint64_t end = std::min(kPositions, start->position + 12);
    std::deque<std::uint64_t> page;
    for (std::uint64_t position = start->position; position < end; ++position) {
      const WireMessage framed{.message = {.position = position, .match = log_[position]},
                               .end = Cursor{position + 1}};
      if (group_.owns(member.id, log_[position]) && group_.send(framed)) page.push_back(position);
    }
    if (random_() % 10 == 0) return;
    member.unread = page;
    member.fetched = {end};
    member.epoch = group_.epoch_of(member.id);
  }

  void handle(Member& member) {
    const std::uint64_t position = member.unread.front();
    member.unread.pop_front();
    member.given = member.unread.empty() ? member.fetched : Cursor{position + 1};
    member.given_epoch = member.epoch;
    std::set<std::uint64_t>& rest = unhandled_[log_[position]];
    EXPECT_TRUE(rest.empty() || position <= *rest.begin()) << "it skipped to " << position;
    const std::size_t is_new = rest.erase(position);
    EXPECT_TRUE(is_new == 1 || members_die_) << "it repeated " << position;
    handled_ += is_new;
    workers_.insert(member.id);
  }

  std::mt19937 random_;
  bool members_die_;
  std::vector<std::string> log_;
  std::map<std::string, std::set<std::uint64_t>> unhandled_;  // Positions, by match.
  std::uint64_t handled_ = 0;
  Group group_{{}};
  std::vector<Member> members_;
  Group::MemberId last_id_ = 0;
  std::set<Group::MemberId> workers_;
};

TEST(GroupShares, EachMatchIsHandledInOrderAndRepeatedOnlyAfterADeath) {
  for (std::uint32_t seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    GroupPlay(seed, seed % 2 == 0).play();
  }
}

TEST(GroupShares, AMemberThatJoinsGetsItsPartOfTheBusyMatchesOnceTheyAreAcknowledged) {
  constexpr std::uint64_t kMatches = 24;
  Group group({});
  const auto matches_of = [&](Group::MemberId member) {
    std::uint64_t count = 0;
    for (std::uint64_t match = 0; match < kMatches; ++match)
      count += group.owns(member, std::to_string(match)) ? 1 : 0;
    return count;
  };
  for (const Group::MemberId member : {1, 2}) group.join(member, 0, {}, {});
  group.give_shares(1);
  for (std::uint64_t match = 0; match < kMatches; ++match)
    group.send({.message = {.position = match, .match = std::to_string(match)}, .end = Cursor{match + 1}});
  group.give_shares(2);
  EXPECT_EQ(matches_of(2), 0);
  group.note_acknowledged(1, group.epoch_of(1), {kMatches});
  group.give_shares(2);
  EXPECT_GE(std::min(matches_of(1), matches_of(2)), kMatches / 4);
  EXPECT_FALSE(group.give_shares(1));
}

TEST(GroupShares, ALeaseRunsOutOnlyAfterThatMuchSilence) {
  using std::chrono::seconds;
  const Group::Clock::time_point start;
  Group group({});
  group.join(1, 0, seconds(10), start);
  group.keep_alive(1, start + seconds(8));
  EXPECT_FALSE(group.expire(start + seconds(17)));
  EXPECT_TRUE(group.expire(start + seconds(19)));
  EXPECT_EQ(group.members(), 0);
}

TEST(GroupShares, AMatchKeepsItsShareFromOneReleaseToTheNext) {
  // SHA-256 of "abc" ends in ad.
  EXPECT_EQ(Group::share_of("abc"), 0xAD % 64);
}

}  // namespace
}  // namespace hindsight::feed

#include "replay/index/match_index.hpp"

#include <gmock/gmock.h>

#include "replay/state/source_state.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/replay/support/simulated.hpp"

namespace hindsight::replay {
namespace {

TEST(MatchIndex, AnOpeningIsTheSameStretchOfEverySourceWithItsKeysResolved) {
  const Scene scene = simulated({});
  const auto match = match_of(scene);
  const MatchIndex whole(*match);
  const MatchIndex opening(*match, 800);
  ASSERT_TRUE(whole.is_whole());
  ASSERT_FALSE(opening.is_whole());
  EXPECT_LT(opening.duration(), whole.duration() / 2);
  for (std::size_t place = 0; place < match->sources().size(); ++place) {
    const IndexedSource& part = opening.sources()[place];
    const IndexedSource& all = whole.sources()[place];
    ASSERT_GT(part.keys.size(), 10U);
    const double first_left_out =
        all.stamps.at(part.stamps.size()).time - all.clock.offset + part.clock.offset;
    EXPECT_GT(first_left_out, opening.duration());
    for (std::size_t key = 0; key < part.keys.size(); ++key)
      EXPECT_EQ(part.keys[key].outcome, all.keys[key].outcome);
  }
  for (const Message& message : opening.messages_between(0, opening.size()))
    EXPECT_LE(message.received.seq, opening.sources()[message.received.source].stamps.back().seq);
}

TEST(MatchIndex, AnOpeningLeavesOutAClientThatMayHaveJoinedLater) {
  Scene scene = simulated({});
  scene.sources["carol"].push_back({.seq = 1, .body = event::Note{.text = "late"}});
  const auto match = match_of(scene);
  EXPECT_TRUE(MatchIndex(*match, 800).sources()[2].stamps.empty());
  EXPECT_EQ(MatchIndex(*match).sources()[2].stamps.size(), 1U);
}

TEST(MatchIndex, WithNoTimesEveryMessageStillArrivesAfterItWasSent) {
  for (const Timebase timebase : {Timebase::frames, Timebase::events}) {
    Scene scene = simulated({});
    for (auto& [source, events] : scene.sources) {
      for (Event& event : events) {
        event.time = 0;
        event.frame = timebase == Timebase::frames ? event.frame + 1000 * source.size() : 0;
      }
    }
    const auto match = match_of(scene);
    const MatchIndex index(*match);
    EXPECT_EQ(index.sources()[0].clock.timebase, timebase);
    const auto time_of = [&](const Moment& end) { return index.sources()[end.source].at(end.seq).time; };
    const std::vector<Message> messages = index.messages_between(0, index.size());
    ASSERT_FALSE(messages.empty());
    for (const Message& message : messages) ASSERT_LT(time_of(message.sent), time_of(message.received));
  }
}

TEST(MatchIndex, MessagesThatContradictEachOtherAreStillLaidOutInOrder) {
  Scene scene = Scene::of(R"(alice:
    activation_confirmed key=1
    activation_requested key=1
    server:
    activation_accepted key=1)");
  for (auto& [source, events] : scene.sources) {
    for (Event& event : events) event = {.seq = event.seq, .body = event.body};
  }
  const auto match = match_of(scene);
  const MatchIndex index(*match);
  ASSERT_EQ(index.messages_between(0, index.size()).size(), 2U);
  const std::vector<Stamp>& stamps = index.sources()[0].stamps;
  EXPECT_EQ(std::ranges::adjacent_find(stamps, std::greater_equal(), &Stamp::time), stamps.end());
}

TEST(MatchIndex, EachMessageIsFoundFromBothOfItsEnds) {
  const Scene scene = simulated({.network = game::kHostileNetwork});
  const auto match = match_of(scene);
  const MatchIndex index(*match);
  std::size_t ends = 0;
  for (Rank rank = 0; rank < index.size(); ++rank) ends += index.messages_between(rank, rank + 1).size();
  EXPECT_EQ(ends, 2 * find_exchanges(*match).messages.size());
}

TEST(MatchIndex, AWalkStandsWhereItIsAskedToInAnyOrder) {
  const Scene scene = simulated({});
  const auto match = match_of(scene);
  MatchIndex index(*match);
  const auto read = [&](std::size_t from) {
    SourceWalk& walk = index.walk_after(0, from);
    EXPECT_EQ(walk.model().status().seq, from);
    const Event* last = nullptr;
    for (int count = 0; count < 100; ++count) last = walk.next();
    EXPECT_EQ(last->seq, from + 100);
  };
  for (const std::size_t from : {0, 0, 100, 100, 500, 200, 200, 50, 700, 0}) read(from);
}

TEST(MatchIndex, AnEventThatIsSaidToLeaveTheActorsAloneDoes) {
  const Scene scene = simulated({.seconds = 5, .network = game::kHostileNetwork});
  for (const auto& [name, events] : scene.sources) {
    ReplayedSource replayed(scene.names->intern(name));
    const SourceModel& model = replayed.model();
    const auto actors = [&] {
      SourceState state;
      state.actors = actors_of(model).actors;
      state.actions = actors_of(model).actions;
      return state;
    };
    for (const Event& event : events) {
      const SourceState before = actors();
      replayed.apply(event);
      if (may_change_actors(model, event.body)) continue;
      ASSERT_TRUE(differences(before, actors()).empty()) << name << " #" << event.seq;
    }
  }
}

}  // namespace
}  // namespace hindsight::replay

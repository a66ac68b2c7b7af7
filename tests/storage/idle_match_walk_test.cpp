#include "storage/upkeep/idle_match_walk.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <random>
#include <set>

#include "storage/audit/audit.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/upkeep/backup.hpp"
#include "storage/upkeep/idle_matches.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

using namespace test;

struct WalkedLog : testing::Test {
  static WallTime second(std::int64_t count) { return WallTime(std::chrono::seconds(count)); }

  void append(const std::string& match, const std::string& source, WallTime time) {
    const Seq seq = ++last_seqs[match + source];
    writer->append(BatchPreparer().prepare(notes(match, source, seq, seq).bytes), {.time = time});
    writer->commit();
  }

  // With a deadline that is past, a match is read a run at a time, and each is committed by itself.
  void prune_idle_since(IdleMatchWalk& walk, WallTime before) {
    for (;;) {
      const auto search = walk.find(writer->view(), before, IdleMatchWalk::Deadline::max());
      if (search == IdleMatchWalk::Search::none_left) return walk.save(writer->view());
      PruningDraft draft;
      if (search == IdleMatchWalk::Search::needs_repack) {
        writer->request_repack();
      } else {
        walk.read(writer->view(), {},
                  [&draft](SourceId source, storage::Run& run) { draft.add(source, run); });
      }
      writer->prune(draft, {});
      writer->tend();
    }
  }

  std::set<std::string> matches_with_events() {
    std::set<std::string> kept;
    const LogView log = writer->view();
    for (const std::string& match : log.matches()) {
      for (const StoredSource& source : log.sources(match)) {
        if (log.has_events(source.id)) kept.insert(match);
      }
    }
    return kept;
  }

  TemporaryDirectory scratch;
  std::string path = scratch / "log";
  std::optional<LogWriter> writer{std::in_place, path};
  std::map<std::string, Seq> last_seqs;
};

TEST_F(WalkedLog, AHeldMatchIsPassedOverAndComeBackToOnceReleasedThoughTheWalkRestarted) {
  for (const char* match : {"first", "held", "last"}) append(match, "a", second(1));
  IdleMatchWalk walk(writer->view());
  walk.spare({{"held", {}}});
  prune_idle_since(walk, second(2));
  EXPECT_THAT(walk.take_newly_spared(), testing::ElementsAre("held"));
  for (const bool is_held : {true, false}) {
    IdleMatchWalk later(writer.emplace(path).view());
    later.spare(is_held ? Holds{{"held", {}}} : Holds());
    prune_idle_since(later, second(2));
    EXPECT_EQ(matches_with_events().size(), is_held ? 1 : 0);
    EXPECT_THAT(later.take_newly_spared(), testing::IsEmpty());
  }
}

TEST_F(WalkedLog, AHoldStopsThePruningOfAMatchThatHasBegun) {
  for (const char* source : {"a", "b"}) append("m", source, second(1));
  writer->repack_all();
  IdleMatchWalk walk(writer->view());
  ASSERT_EQ(walk.find(writer->view(), second(2), IdleMatchWalk::Deadline::max()),
            IdleMatchWalk::Search::found);
  walk.spare({{"m", {}}});
  EXPECT_FALSE(walk.is_in_match());
}

TEST_F(WalkedLog, ExactlyTheIdleMatchesGoWhateverTheOrderOfPlayAndRestarts) {
  std::mt19937 random(5);
  std::map<std::string, std::int64_t> last_played;
  std::optional<IdleMatchWalk> walk(writer->view());
  for (std::int64_t now = 1; now <= 400; ++now) {
    const std::string match = std::to_string(random() % 5 == 0 ? random() % 3 : now / 10 + random() % 4);
    append(match, std::to_string(random() % 3), second(now));
    last_played[match] = now;
    if (random() % 60 == 0) walk.emplace(writer.emplace(path).view());
    if (random() % 10 != 0) continue;
    prune_idle_since(*walk, second(now - 20));
    std::set<std::string> expected;
    for (const auto& [name, time] : last_played) {
      if (time >= now - 20) expected.insert(name);
    }
    ASSERT_EQ(matches_with_events(), expected) << now;
  }
  EXPECT_GT(audit(LogReader(path), {}).pruned_events, 250);
}

TEST_F(WalkedLog, ARestartDoesNotVisitAgainWhatWasPrunedUnlessTheLogHasGoneBack) {
  append("old", "a", second(1));
  back_up(path, scratch / "copy");
  IdleMatchWalk walk(writer->view());
  prune_idle_since(walk, second(2));
  const auto first_search = [this] {
    return IdleMatchWalk(writer->view()).find(writer->view(), second(2), IdleMatchWalk::Deadline::max());
  };
  writer.emplace(path);
  EXPECT_EQ(first_search(), IdleMatchWalk::Search::none_left);
  std::filesystem::copy(path + "/RETAINED", scratch / "copy");
  writer.emplace(scratch / "copy");
  append("new", "a", second(3));
  writer.emplace(scratch / "copy");
  EXPECT_EQ(first_search(), IdleMatchWalk::Search::found);
}

TEST_F(WalkedLog, ABatchThatFillsAGapCountsAsTheMatchsLast) {
  for (const auto& [seq, time] : {std::pair<Seq, int>(1, 1), {3, 2}, {5, 3}, {2, 10}})
    writer->append(BatchPreparer().prepare(notes("m", "a", seq, seq).bytes), {.time = second(time)});
  writer->commit();
  IdleMatchWalk walk(writer->view());
  for (const char* where : {"in the journal", "at rest"}) {
    EXPECT_THAT(matches_idle_since(writer->view(), second(5)), testing::IsEmpty()) << where;
    prune_idle_since(walk, second(5));
    EXPECT_THAT(matches_with_events(), testing::ElementsAre("m")) << where;
  }
  EXPECT_THAT(matches_idle_since(writer->view(), second(11)), testing::SizeIs(1));
  prune_idle_since(walk, second(11));
  EXPECT_THAT(matches_with_events(), testing::IsEmpty());
}

TEST_F(WalkedLog, ABatchFromAWrongClockHoldsUpNoOtherMatchAndGoesInItsTime) {
  const WallTime next_year = wall_clock_now() + std::chrono::days(365);
  append("later still", "a", next_year + std::chrono::days(365));
  append("postdated", "a", next_year);
  append("old", "a", second(1));
  IdleMatchWalk walk(writer->view());
  prune_idle_since(walk, second(2));
  EXPECT_THAT(matches_with_events(), testing::ElementsAre("later still", "postdated"));
  prune_idle_since(walk, next_year + std::chrono::seconds(1));
  EXPECT_THAT(matches_with_events(), testing::ElementsAre("later still"));
}

}  // namespace
}  // namespace hindsight::storage

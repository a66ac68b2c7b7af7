#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "replay/print/info_output.hpp"
#include "tests/replay/support/scene_match.hpp"

namespace hindsight::replay {
namespace {

// Words such as "4=7", a step of tick 4 that gave 7; "c4" or "c4=7", its confirmation; and "end", of a world.
Statistics counts_after(const std::string& words, const std::string& source = "alice") {
  std::string script = source + ":\n";
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    const std::size_t sign = word.find('=');
    const std::string value = sign == std::string::npos ? "" : word.substr(sign + 1);
    if (word == "end") {
      script += "world_ended\n";
    } else if (word.front() == 'c') {
      script += fmt::format("tick_confirmed timeline=t tick={} {}{}\n", word.substr(1, sign - 1),
                            value.empty() ? "" : "state=", value);
    } else {
      script += fmt::format("tick_simulated timeline=t tick={} input=0 before=0 after={}\n",
                            word.substr(0, sign), value);
    }
  }
  return gather_statistics(Scenes(Scene::of(script)));
}

std::uint64_t corrections_in(const std::string& words) { return counts_after(words).ticks.corrections; }

TEST(TickCounts, AWrongStateAndTheRollbackThatFollowsAreOneCorrection) {
  EXPECT_EQ(corrections_in("1=1 2=2 3=3 c1=5 2=6 3=7"), 1U);
  EXPECT_EQ(corrections_in("1=1 2=2 3=3 c1=5 2=6 3=7 c2=8 3=9"), 2U);
  EXPECT_EQ(corrections_in("1=1 2=2 3=3 c1=5 2=6 3=7 3=8"), 2U);
}

TEST(TickCounts, ACorrectionNeedsNoRollbackAndARollbackNeedNotCorrect) {
  EXPECT_EQ(corrections_in("1=1 c1=5"), 1U);
  EXPECT_EQ(corrections_in("1=1 c1=5 2=6 2=7"), 2U);
  const TickCounts replayed = counts_after("1=1 2=2 3=3 c1=1.0 2=2 3=3 c2 3=3").ticks;
  EXPECT_EQ(replayed.corrections, 0U);
  EXPECT_EQ(replayed.rollback_depths.count(), 2U);
}

TEST(TickCounts, APeersRollbackCorrectsIfAnyOfItsResultsChanges) {
  EXPECT_EQ(corrections_in("1=1 2=2 3=3 1=1 2=5 3=6 c3"), 1U);
}

TEST(TickCounts, AReplayThatYieldsToNewTicksIsOneRollback) {
  const TickCounts counts = counts_after("1=1 2=2 3=3 1=1 4=4 2=2 3=3 5=5 4=4 5=5").ticks;
  EXPECT_EQ(counts.predicted, 5U);
  EXPECT_EQ(counts.rollback_depths.count(), 1U);
  EXPECT_EQ(counts.rollback_depths.percentile(100), 3U);
}

TEST(TickCounts, ANewWorldThatCountsAgainIsNoRollback) {
  const TickCounts counts = counts_after("1=1 2=2 3=3 end 1=7 2=8 c2=8").ticks;
  EXPECT_EQ(counts.predicted, 5U);
  EXPECT_EQ(counts.corrections + counts.rollback_depths.count(), 0U);
}

TEST(TickCounts, TheDeepestPossibleRollbackDoesNotWrap) {
  EXPECT_EQ(counts_after("18446744073709551615=1 0=1").ticks.rollback_depths.percentile(100), UINT64_MAX);
}

TEST(TickCounts, AResultThatWaitsTooLongIsLetGo) {
  std::string words;
  for (std::size_t tick = 1; tick <= TickCounter::kMostUnconfirmed + 1; ++tick)
    words += fmt::format("{}=0 ", tick);
  EXPECT_EQ(corrections_in(words + "c1=5"), 0U);
  EXPECT_EQ(corrections_in(words + "c2=5"), 1U);
}

TEST(TickCounts, InfoGivesThemOnlyWhereAClientPredicted) {
  const Statistics statistics = counts_after("1=1 2=2 3=3 4=4 c1=5 2=6 3=7 4=8 4=8");
  EXPECT_THAT(info_text(statistics), testing::HasSubstr("1 correction in 4 predicted ticks (25.0%)"));
  EXPECT_THAT(info_json(statistics),
              testing::HasSubstr(R"("ticks":{"predicted":4,"corrections":1,"correction_rate":0.25,)"
                                 R"("rollback_depth":{"count":2,"p50":1,"p90":3,"p99":3,"max":3}})"));
  const Statistics served = counts_after("1=1 2=2 1=3", "server");
  EXPECT_THAT(info_text(served) + info_json(served), testing::Not(testing::HasSubstr("correction")));
}

}  // namespace
}  // namespace hindsight::replay

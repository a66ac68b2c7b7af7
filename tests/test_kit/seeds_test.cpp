#include <cstdlib>

#include "base/os/file.hpp"
#include "base/os/temporary_directory.hpp"
#include "tests/test_kit/arena.hpp"

namespace hindsight::test_kit {
namespace {

using testing::HasSubstr;

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread.
class Seeds : public Arena {
 protected:
  void TearDown() override {
    unsetenv("HINDSIGHT_SEED");
    unsetenv("HINDSIGHT_TRACE");
  }

  static void set_variable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

  Report play_up_to(std::uint64_t count) {
    return play_seeds(count, [&](std::uint64_t seed) { return play(seed); });
  }
};
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(Seeds, AThousandHostileOnesOfACorrectGameAreClean) {
  scenario.checks.invariants = {
      {.name = "mana is never negative",
       .holds = [](const ActorState& actor) { return actor.unclamped("mana") >= 0; },
       .side = Role::server}};
  const Report report = play_up_to(1000);
  ASSERT_TRUE(report) << report;
  EXPECT_EQ(report.matches, 1000U);
  EXPECT_GT(report.confirmed, 10000U);
  EXPECT_GT(report.rejected, 1000U);
  EXPECT_THAT(report.notes, testing::IsEmpty());
  EXPECT_THAT(text_of(report), HasSubstr("clean: "));
}

TEST_F(Seeds, APlantedBugPrintsItsFindingItsSeedAndAShrunkTrace) {
  forget_undo();
  const Report report = play_seeds(10, [&](std::uint64_t seed) {
    scenario.seconds = seed < 3 ? 0 : 10;
    return play(seed);
  });
  ASSERT_FALSE(report);
  EXPECT_EQ(report.seed, 3U);
  EXPECT_EQ(report.matches, 3U);
  EXPECT_THAT(text_of(report), HasSubstr("error[missing-rollback]: trail is still running"));
  EXPECT_THAT(text_of(report), HasSubstr("HINDSIGHT_SEED=3 "));
  EXPECT_THAT(text_of(report), HasSubstr(report.shrunk_trace));
  EXPECT_THAT(report.shrunk_trace, HasSubstr(R"("action":"trail")"));
  EXPECT_LT(std::ranges::count(report.shrunk_trace, '\n'), 20);
  EXPECT_GT(std::ranges::count(report.trace, '\n'), 500);
}

TEST_F(Seeds, TheEnvironmentPicksOneAndSavesItsFailure) {
  set_variable("HINDSIGHT_SEED", "4000");
  const Report clean = play_up_to(10);
  EXPECT_EQ(clean.matches, 1U);
  EXPECT_THAT(clean.notes, is_one_saying("only seed 4000"));

  forget_undo();
  const TemporaryDirectory directory;
  set_variable("HINDSIGHT_TRACE", directory / "bug.jsonl");
  const Report failed = play_up_to(10);
  EXPECT_EQ(failed.seed, 4000U);
  EXPECT_TRUE(read_small_file(directory / "bug.jsonl", 1 << 24) == play(4000).trace);

  set_variable("HINDSIGHT_TRACE", directory / "no/bug.jsonl");
  EXPECT_THAT(play_up_to(10).problems, is_one_saying("for HINDSIGHT_TRACE"));
  set_variable("HINDSIGHT_SEED", "4x");
  EXPECT_THAT([&] { return play_up_to(10); }, throws("HINDSIGHT_SEED is"));
}

TEST_F(Seeds, AnExceptionFailsItsSeed) {
  const Report report = play_seeds(10, [&](std::uint64_t seed) {
    if (seed == 2) throw std::out_of_range("no such hero");
    return play(seed);
  });
  EXPECT_EQ(report.seed, 2U);
  EXPECT_THAT(report.problems, is_one_saying("no such hero"));
}

TEST_F(Seeds, PlayingNothingIsNotClean) {
  EXPECT_THAT([&] { return play_up_to(0); }, throws("no seeds"));
  EXPECT_THAT(play_seeds(3, [](std::uint64_t) { return Report(); }).problems, is_one_saying("no match"));
}

}  // namespace
}  // namespace hindsight::test_kit

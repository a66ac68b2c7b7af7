#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "tests/replay/support/scene.hpp"
#include "tests/support/program.hpp"

namespace hindsight::replay {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// Runs the program in tests/data/traces, with $SCRATCH for a directory of its own.
class Commands : public testing::Test {
 protected:
  // Returns the exit status. Standard output and standard error both go to `output`.
  int run(const std::string& arguments) {
    const test::Ran ran =
        test::run_program({"env", "--chdir", std::string(HINDSIGHT_SOURCE_DIR) + "/tests/data/traces",
                           "SCRATCH=" + scratch.path(), "XDG_CACHE_HOME=" + scratch.path(), "sh", "-c",
                           "\"$0\" " + arguments + " 2>&1", HINDSIGHT_PROGRAM});
    output = ran.out;
    return ran.status;
  }

  TemporaryDirectory scratch;
  std::string output;
};

TEST_F(Commands, VerifyExitsByWhatItFoundAndWhatItWasToldToMind) {
  EXPECT_EQ(run("verify legal-confirmed.jsonl"), 0);
  EXPECT_THAT(output, StartsWith("clean: "));
  EXPECT_EQ(run("verify missing-rollback.jsonl --format json"), 1);
  EXPECT_THAT(output, StartsWith(R"({"verdict":"violations","events":9,)"));
  EXPECT_EQ(run("verify missing-rollback.jsonl --disable missing-rollback"), 0);
  EXPECT_EQ(run("verify orphaned-child.jsonl"), 0);
  EXPECT_EQ(run("verify orphaned-child.jsonl --profile strict --disable rollback-order"), 1);
  EXPECT_EQ(run("verify no-answer.jsonl --fail-on warning --format junit"), 1);
  EXPECT_THAT(output, HasSubstr(R"(<failure type="no-answer")"));
  EXPECT_EQ(run("verify no-answer.jsonl --fail-on warning --timeout 7"), 0);
  EXPECT_EQ(run("verify incomplete-cut-off.jsonl --fail-on incomplete"), 1);
}

TEST_F(Commands, AMistakeGetsOneLineAndExitsTwo) {
  for (const auto& [arguments, cause] : std::map<std::string, std::string>{
           {"verify divergence.jsonl --disable divergense", "no rule named \"divergense\""},
           {"rules nonsense", "no rule named"},
           {"state divergence.jsonl --source carol", "the sources are alice, server"},
           {"state divergence.jsonl --source alice --at 99", "has no event #99"},
           {"explain legal-confirmed.jsonl --source alice --key 5", "no key that fits"},
           {"explain legal-confirmed.jsonl", "--source is required"},
           {"explain legal-confirmed.jsonl --tick 1", "has no ticks"},
           {"explain legal-knocked-back.jsonl --tick 9", "lie between 1 and 3"},
           {"explain legal-knocked-back.jsonl --tick 1 --timeline bob", "no timeline named \"bob\""},
           {"explain legal-knocked-back.jsonl --source alice --key 1", "has no prediction keys"},
           {"shrink divergence.jsonl --rule stale-key -o $SCRATCH/out", "these do: divergence"},
           {"export divergence.jsonl --key 1.5", "not a whole number"},
           {"export divergence.jsonl --actor ogre -o $SCRATCH/out", "no event passes"}}) {
    EXPECT_EQ(run(arguments), 2) << arguments;
    EXPECT_THAT(output, HasSubstr(cause));
    EXPECT_EQ(output.find('\n'), output.size() - 1) << output;
  }
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

TEST_F(Commands, ExplainFindsATickByItsNumberOrByAnEventAndOtherwiseListsTheTimelines) {
  for (const char* choice : {"--tick 2", "--source alice --at 4", "--source server --frame 2"}) {
    EXPECT_EQ(run(fmt::format("explain legal-knocked-back.jsonl {}", choice)), 0);
    EXPECT_THAT(output, StartsWith("tick 2 of alice in match default")) << choice;
  }
  EXPECT_EQ(run("explain legal-knocked-back.jsonl"), 0);
  EXPECT_THAT(output, HasSubstr("Choose one with --tick"));
  EXPECT_EQ(run("explain legal-knocked-back.jsonl --source alice --format json"), 0);
  EXPECT_EQ(output,
            R"({"timelines":[{"source":"alice","timeline":"alice","client":"alice","first":1,"last":3,)"
            R"("confirmed":3,"rollbacks":1}]})"
            "\n");
}

TEST_F(Commands, APlantedBugGoesFromALogToASmallTraceThatStillFails) {
  ASSERT_EQ(run("simulate --log $SCRATCH/log --bug undo-twice"), 0);
  EXPECT_EQ(run("info $SCRATCH/log"), 0);
  EXPECT_THAT(output, HasSubstr("catch-up"));
  EXPECT_EQ(run("export $SCRATCH/log --format perfetto"), 0);
  EXPECT_THAT(output, HasSubstr("error[double-rollback]"));
  EXPECT_EQ(run("shrink $SCRATCH/log --rule double-rollback -o $SCRATCH/small.jsonl"), 0);
  EXPECT_EQ(run("verify $SCRATCH/small.jsonl"), 1);
  EXPECT_THAT(output, StartsWith("error[double-rollback]"));
}

TEST_F(Commands, StateCachesSnapshotsOfALogUnlessToldNotTo) {
  ASSERT_EQ(run("import legal-confirmed.jsonl --log $SCRATCH/log"), 0);
  EXPECT_EQ(run("state $SCRATCH/log --source alice --frame 7 --no-cache"), 0);
  EXPECT_FALSE(std::filesystem::exists(scratch / "hindsight"));
  const std::string uncached = output;
  EXPECT_EQ(run("state $SCRATCH/log --source alice --frame 7"), 0);
  EXPECT_EQ(output, uncached);
  EXPECT_TRUE(std::filesystem::exists(scratch / "hindsight"));
}

TEST_F(Commands, TheGuideToDebuggingShowsWhatTheyPrint) {
  const std::string guide = contents_of("docs/debugging.md");
  const std::string prompt = "$ hindsight ";
  int examples = 0;
  std::istringstream lines(guide);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(prompt)) continue;
    EXPECT_EQ(run(line.substr(prompt.size())), 0) << line;
    EXPECT_THAT(guide, HasSubstr(fmt::format("{}\n{}```", line, output)));
    ++examples;
  }
  EXPECT_GE(examples, 3);
}

TEST_F(Commands, FailOnTakesWarningsAndIncompleteMatchesTogether) {
  for (const std::string both :
       {" --fail-on warning,incomplete", " --fail-on incomplete --fail-on warning"}) {
    EXPECT_EQ(run("verify no-answer.jsonl" + both), 1);
    EXPECT_EQ(run("verify incomplete-cut-off.jsonl" + both), 1);
    EXPECT_EQ(run("verify legal-confirmed.jsonl" + both), 0);
  }
  EXPECT_EQ(run("verify legal-confirmed.jsonl --fail-on warnings"), 2);
}

TEST_F(Commands, StateShowsOneActorAndForgetsOneThatWasDestroyed) {
  EXPECT_EQ(run("state wrong-amount.jsonl --source alice --actor ogre"), 0);
  EXPECT_THAT(output, testing::AllOf(HasSubstr("ogre"), testing::Not(HasSubstr("hero"))));
  EXPECT_EQ(run("state legal-pawn-dies.jsonl --source alice --actor pawn_0 --at 4"), 0);
  EXPECT_EQ(run("state legal-pawn-dies.jsonl --source alice --actor pawn_0 --at 8"), 2);
  EXPECT_THAT(output, HasSubstr("there is no actor \"pawn_0\" at that point; the actors are pawn_1"));
}

}  // namespace
}  // namespace hindsight::replay

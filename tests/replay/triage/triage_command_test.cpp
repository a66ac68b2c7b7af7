#include <fmt/format.h>
#include <gmock/gmock.h>
#include <simdjson.h>

#include <csignal>
#include <filesystem>

#include "replay/verify/match_verifier.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class TriageCommand : public testing::Test {
 protected:
  // Runs a line in bash, in the scratch directory, with the program on the path.
  Ran shell(const std::string& line) const {
    const std::string folder = std::filesystem::path(HINDSIGHT_PROGRAM).parent_path();
    return run_program({"env", "--chdir", scratch.path(), "bash", "-c", "PATH=$0:$PATH; " + line, folder});
  }

  void plant(const std::string& bug) const {
    ASSERT_EQ(shell("hindsight simulate --log log --seconds 8 --bug " + bug).status, 0);
  }

  // The bugs are valid until the next call.
  simdjson::dom::array bugs_of(const std::string& arguments) {
    return parser.parse(shell("hindsight triage --format json " + arguments).out)["bugs"];
  }

  static std::string text_of(simdjson::dom::element value) { return std::string(value.get_string().value()); }

  TemporaryDirectory scratch;
  simdjson::dom::parser parser;
};

TEST_F(TriageCommand, EachBugsCommandShowsItsExample) {
  for (const char* bug : {"forgotten-undo", "listen-too-late", "whole-numbers", "macro", "lost-ends"})
    plant(bug);
  const simdjson::dom::array bugs = bugs_of("log --timeout 2");
  EXPECT_GE(bugs.size(), 5U);
  for (const simdjson::dom::element bug : bugs) {
    const std::string command = text_of(bug["command"]);
    EXPECT_THAT(shell(command).out, HasSubstr(text_of(bug["message"]))) << command;
  }
}

TEST_F(TriageCommand, ABugInTicksIsOpenedAtItsTick) {
  for (const replay::RuleInfo* rule : replay::all_rules()) {
    if (rule->judges != replay::Judges::ticks) continue;
    write_file(scratch / "bug.jsonl", rule->example);
    const simdjson::dom::element bug = bugs_of("bug.jsonl").at(0);
    const std::string command = text_of(bug["command"]);
    EXPECT_THAT(shell(command).out,
                testing::AllOf(testing::StartsWith("tick "), HasSubstr(text_of(bug["message"]))))
        << command;
  }
}

TEST_F(TriageCommand, ACommandIsSafeToPasteWhateverTheNames) {
  for (const std::string name : {"it's $(touch pwned) `x` *", "--help", R"(a\nb\u001b'\\1)", "~"}) {
    const std::string start = fmt::format(R"({{"match":"{0}","source":"{0}",)", name);
    write_file(
        scratch / "-a b.jsonl",
        fmt::format(
            "{0}{1}\n{0}{2}", start, R"("type":"source_started","role":"client"})",
            R"("type":"effect_applied","handle":1,"actor":"a","effect":"hit","origin":"predicted","key":1,"damage":true})"));
    const std::string command = text_of(bugs_of("-- '-a b.jsonl'").at(0)["command"]);
    EXPECT_THAT(shell(command).out, HasSubstr("hit was predicted")) << command;
  }
  EXPECT_FALSE(std::filesystem::exists(scratch / "pwned"));
}

TEST_F(TriageCommand, ABaselineFailsOnlyOnANewBugWhichShrinksToATraceOfThatBug) {
  plant("forgotten-undo");
  EXPECT_EQ(shell("hindsight triage log").status, 1);
  EXPECT_EQ(shell("hindsight triage log --save-baseline known").status, 0);
  for (const std::string command : {"triage", "verify", "verify --format json", "verify --format junit"})
    EXPECT_EQ(shell("hindsight " + command + " log --baseline known --fail-on warning").status, 0) << command;

  plant("undo-twice");
  for (const std::string command : {"triage", "verify"}) {
    const Ran ran = shell("hindsight " + command + " log --baseline known");
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.out,
                testing::AllOf(HasSubstr("error[double-rollback]"), Not(HasSubstr("missing-rollback")),
                               HasSubstr("the baseline left out")));
  }
  const std::string fingerprint = text_of(bugs_of("log --baseline known").at(0)["fingerprint"]);
  ASSERT_EQ(shell("hindsight shrink log -o bug.jsonl --fingerprint " + fingerprint).status, 0);
  EXPECT_EQ(text_of(bugs_of("bug.jsonl").at(0)["fingerprint"]), fingerprint);
  EXPECT_THAT(shell("hindsight shrink log --fingerprint 0000000000000000").err,
              HasSubstr("no finding has the fingerprint"));
  EXPECT_THAT(shell("hindsight shrink log --fingerprint 12").err, HasSubstr("16 hex digits"));
  EXPECT_THAT(shell("hindsight shrink log").err, HasSubstr("--rule or --fingerprint"));
}

TEST_F(TriageCommand, SavingAgainDropsWhatIsGoneUnlessItIsGivenAsTheBaseline) {
  plant("forgotten-undo");
  write_file(scratch / "known", "0000000000000001  # rare\n");
  EXPECT_EQ(shell("hindsight triage log --baseline known --save-baseline known").status, 0);
  EXPECT_THAT(read_file(scratch / "known"),
              testing::AllOf(HasSubstr("# rare"), HasSubstr("# missing-rollback")));
  EXPECT_THAT(shell("hindsight triage log --disable missing-rollback --save-baseline known").err,
              HasSubstr("0 added and 0 removed"));
  EXPECT_THAT(shell("hindsight triage log --save-baseline known").err, HasSubstr("0 added and 1 removed"));
  EXPECT_THAT(read_file(scratch / "known"), Not(HasSubstr("# rare")));
}

TEST_F(TriageCommand, AMistakeExitsTwoAndOverwritesNothing) {
  plant("forgotten-undo");
  write_file(scratch / "notes", "Dear diary\n");
  write_file(scratch / "known", "# Ours.\n");
  for (const auto& [arguments, cause] : std::map<std::string, std::string>{
           {"--save-baseline notes", "notes:1: \"Dear diary\" is not a fingerprint"},
           {"--baseline notes", "notes:1:"},
           {"--baseline absent", "absent"},
           {"--baseline log", "log"},
           {"--baseline ''", "the name of a file"},
           {"--save-baseline log/known", "inside the input"},
           {"--baseline known -o known", "cannot write to known"},
           {"--save-baseline known -o known", "cannot write to known"},
           {"--by region --save-baseline known", "\"region\""}}) {
    const Ran ran = shell("hindsight triage log " + arguments);
    EXPECT_EQ(ran.status, 2) << arguments;
    EXPECT_THAT(ran.err, HasSubstr(cause)) << arguments;
  }
  EXPECT_EQ(read_file(scratch / "notes") + read_file(scratch / "known"), "Dear diary\n# Ours.\n");
}

TEST_F(TriageCommand, VerifyShowsOneOfEachBugOrEveryFindingWithErrorsFirst) {
  plant("resent-verdicts");
  const auto errors_shown = [&](const std::string& flags) {
    EXPECT_THAT(shell("hindsight verify log " + flags).out, testing::StartsWith("error["));
    return std::stoul(shell("hindsight verify log " + flags + " | grep -c '^error'").out);
  };
  EXPECT_EQ(errors_shown(""), 1U);
  EXPECT_EQ(errors_shown("--max-findings 0"), bugs_of("log").at(0)["count"].get_uint64().value());
  EXPECT_EQ(errors_shown("--max-findings 3"), 3U);
}

TEST_F(TriageCommand, FollowingLeavesOutKnownBugsToo) {
  plant("forgotten-undo");
  shell("hindsight triage log --save-baseline known");
  ASSERT_EQ(
      shell(
          R"(echo '{"match":"z","source":"a","type":"prediction_skipped","actor":"a","what":"heal"}' | hindsight import - --log log)")
          .status,
      0);
  Running follower(
      {"verify", scratch / "log", "--follow", "--baseline", scratch / "known", "-o", scratch / "out"});
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch / "out"); }));
  follower->signal(SIGINT);
  EXPECT_EQ(follower->wait(), 0);
  EXPECT_THAT(follower.err(), HasSubstr("the baseline left out"));
  EXPECT_THAT(read_file(scratch / "out"), Not(HasSubstr("missing-rollback")));
}

}  // namespace
}  // namespace hindsight::test

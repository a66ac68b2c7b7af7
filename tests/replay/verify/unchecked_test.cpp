#include <fmt/format.h>
#include <gmock/gmock.h>

#include "replay/keys/model/issue.hpp"
#include "replay/print/info_output.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/state/state_lookup.hpp"
#include "replay/verify/verify.hpp"
#include "tests/replay/support/scene_match.hpp"

namespace hindsight::replay {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Unchecked, AWholeMatchWithClocksAndFramesLeavesNothingOut) {
  EXPECT_THAT(skipped_in(R"(alice:
    activation_requested key=1
    activation_confirmed key=1 frame=6 time=0.1
    source_stopped
    server:
    activation_accepted key=1 frame=3 time=0.05
    source_stopped)"),
              IsEmpty());
}

TEST(Unchecked, ASourceWithNoClockIsNamedInEveryForm) {
  const VerifyReport report =
      verify(Scenes(Scene::of("alice:\n activation_requested key=1\n source_stopped frame=9")), {});
  EXPECT_THAT(report_text(report, false),
              testing::ContainsRegex("alice has no clock; not checked:\n.*unresolved-key"));
  EXPECT_THAT(report_json(report),
              HasSubstr(R"("source":"alice","reason":"has no clock","rules":["cue-stuck",)"));
  EXPECT_THAT(report_junit(report, {}), HasSubstr("alice has no clock"));
}

TEST(Unchecked, ASyncLabelIsSkippedWhileKeysAreInFlightOrIfNoServerHasIt) {
  const std::vector<std::string> skipped = skipped_in(R"(alice:
    state_observed sync=a
    activation_requested key=1
    state_observed sync=b
    server:
    state_observed sync=b)");
  EXPECT_THAT(skipped, Contains("alice observed a sync label while keys were in flight: divergence"));
  EXPECT_THAT(skipped, Contains("alice observed a sync label that no server's matches: divergence"));
}

TEST(Unchecked, ADisabledRuleIsListed) {
  const VerifyReport report =
      verify(Scenes(sample("missing-rollback")), {.disabled = {&rule_named("missing-rollback")}});
  EXPECT_THAT(report_json(report), HasSubstr(R"({"reason":"disabled","rules":["missing-rollback"]})"));
}

TEST(Unchecked, ASourceOfUnknownEventsAloneIsIncomplete) {
  const auto report_with = [](const std::string& line) {
    return verify(Scenes(Scene::from_trace(R"({"source":"a","type":"source_started","role":"client"}
{"source":"a","type":"teleported"}
)" + line + R"(
{"source":"a","type":"source_stopped"})")),
                  {});
  };
  const VerifyReport judged = report_with(R"({"source":"a","type":"window_opened","key":1})");
  EXPECT_EQ(judged.verdict(), Verdict::clean);
  EXPECT_THAT(report_text(judged, false), HasSubstr("does not know (teleported)"));
  EXPECT_EQ(report_with(R"({"source":"a","type":"note","text":"hello"})").verdict(), Verdict::incomplete);
}

Scene chain_of(std::size_t keys) {
  std::string script = "alice:\n window_opened key=1\n";
  for (std::size_t key = 2; key <= keys; ++key)
    script += fmt::format("window_opened key={} parent={}\n", key, key - 1);
  return Scene::of(script + "source_stopped");
}

TEST(PastALimit, OneMatchIsIncompleteAndTheOthersAreStillChecked) {
  const Scenes matches({{"at-limit", chain_of(kMaxChainDepth)},
                        {"buggy", sample("missing-rollback")},
                        {"deep", chain_of(kMaxChainDepth + 1)}});
  const VerifyReport report = verify(matches, {});
  std::vector<Verdict> verdicts;
  verdicts.reserve(report.matches.size());
  for (const MatchSummary& match : report.matches) verdicts.push_back(match.verdict());
  EXPECT_THAT(verdicts, ElementsAre(Verdict::clean, Verdict::violations, Verdict::incomplete));
  const std::string why =
      "alice is past a limit of replay at #4098: key 4097 makes a chain of more than 4096 dependent keys";
  EXPECT_THAT(report_text(report, false), HasSubstr("in match deep, " + why));
  EXPECT_THAT(info_text(gather_statistics(matches)), HasSubstr("match deep is incomplete: " + why));
  EXPECT_THAT(StateLookup(*matches.open(2), 0).state_at({}).past_limit, HasSubstr("#4098"));
}

TEST(Rate, IsGivenOnlyWhereBothCountsCanBeSeen) {
  const auto info = [](const std::string& script) {
    return info_json(gather_statistics(Scenes(Scene::of(script))));
  };
  EXPECT_THAT(info("server:\n activation_refused key=1"), HasSubstr(R"("rejection_rate":1,)"));
  EXPECT_THAT(info("server: partial=true\n activation_refused key=1"), Not(HasSubstr("rejection_rate")));
  EXPECT_THAT(info("server: partial=true\n activation_refused key=1\n activation_accepted key=2"),
              HasSubstr(R"("rejection_rate":0.5,)"));
}

}  // namespace
}  // namespace hindsight::replay

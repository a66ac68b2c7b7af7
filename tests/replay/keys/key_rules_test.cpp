#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error/error.hpp"
#include "replay/keys/model/issue.hpp"
#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Keys 1, 2 and 3, each dependent on the one before, with an effect whose handle is its key.
constexpr std::string_view kChainOfThree = R"(
  alice:
  window_opened key=1
  activation_requested key=1
  effect_applied handle=1 effect=a origin=predicted key=1
  window_opened key=2 parent=1
  activation_requested key=2
  effect_applied handle=2 effect=b origin=predicted key=2
  window_opened key=3 parent=2
  effect_applied handle=3 effect=c origin=predicted key=3
)";

std::vector<std::string> after_chain(std::string_view rest, Profile profile) {
  return fired(std::string(kChainOfThree) + std::string(rest) + "\nsource_stopped", {.profile = profile});
}

TEST(Cascade, ARootsRejectionReachesEveryDescendantExceptInUnreal4) {
  const auto* script = "activation_rejected key=1\n effect_removed handle=1 cause=rollback";
  EXPECT_THAT(after_chain(script, Profile::unreal5), ElementsAre("missing-cascade 2", "missing-cascade 3"));
  EXPECT_THAT(after_chain(script, Profile::unreal4), IsEmpty());
}

TEST(Cascade, BelowTheRootUnreal4CascadesToo) {
  EXPECT_THAT(
      after_chain("activation_rejected key=2\n effect_removed handle=2 cause=rollback", Profile::unreal4),
      ElementsAre("missing-cascade 3"));
}

TEST(Cascade, AChildThatAlsoCaughtUpIsAPlainMissingRollback) {
  EXPECT_THAT(
      after_chain("activation_rejected key=2\n key_caught_up key=3\n effect_removed handle=2 cause=rollback",
                  Profile::unreal5),
      ElementsAre("missing-rollback 3"));
}

TEST(Cascade, OnlyUnrealMayUndoAParentOnceADescendantResolves) {
  const auto* script = R"(key_caught_up key=3
    effect_removed handle=3 cause=rollback
    effect_removed handle=1 cause=rollback)";
  EXPECT_THAT(after_chain(script, Profile::unreal5), IsEmpty());
  EXPECT_THAT(after_chain(script, Profile::strict), ElementsAre("early-rollback 1"));
}

TEST(Cascade, OnlyStrictMindsTheOrderOfUndo) {
  const auto* script = R"(activation_rejected key=1
    effect_removed handle=2 cause=rollback
    effect_removed handle=1 cause=rollback
    effect_removed handle=3 cause=rollback)";
  EXPECT_THAT(after_chain(script, Profile::strict), ElementsAre("rollback-order 2", "rollback-order 1"));
  EXPECT_THAT(after_chain(script, Profile::unreal5), IsEmpty());
}

TEST(Cascade, AnOrphanIsAnErrorOnlyUnderStrict) {
  const auto* script = R"(activation_rejected key=1
    effect_removed handle=3 cause=rollback
    effect_removed handle=2 cause=rollback
    effect_removed handle=1 cause=rollback
    activation_confirmed key=2)";
  EXPECT_THAT(after_chain(script, Profile::strict), ElementsAre("orphaned-child 2 (error)"));
  EXPECT_THAT(after_chain(script, Profile::unreal4), ElementsAre("orphaned-child 2"));
}

TEST(Cascade, AReissuedNumberIsNoLongerPartOfTheChain) {
  EXPECT_THAT(fired(R"(alice:
    activation_requested key=1
    window_opened key=2 parent=1
    window_opened key=2
    effect_applied handle=1 effect=a origin=predicted key=2
    activation_rejected key=1
    source_stopped)"),
              IsEmpty());
}

TEST(Rollback, ARejectionAfterCatchUpIsExcusedOnlyInUnreal) {
  const auto* script = R"(alice:
    activation_requested key=1
    action_predicted handle=1 action=montage key=1 undo_on=reject
    key_caught_up key=1
    activation_rejected key=1 frame=2
    source_stopped)";
  EXPECT_THAT(fired(script), ElementsAre("missing-rollback 1 (warning)"));
  EXPECT_THAT(fired(script, {.profile = Profile::strict}), ElementsAre("missing-rollback 1"));
}

TEST(Rollback, ARuleFiresOnceForEachIssueOfAKey) {
  const std::string life = R"(
    window_opened key=1
    effect_applied handle={0}1 effect=a origin=predicted key=1
    effect_applied handle={0}2 effect=b origin=predicted key=1
    key_caught_up key=1
    key_swept key=1 outcome=rejected frame={0}1
    note text=later frame={0}2
  )";
  EXPECT_THAT(fired("alice:" + fmt::format(fmt::runtime(life), 1) + fmt::format(fmt::runtime(life), 2)),
              ElementsAre("missing-rollback 1", "missing-rollback 1"));
}

TEST(Rollback, AStalePredictionTakesPartInNoOtherRule) {
  EXPECT_THAT(fired(R"(alice:
    window_opened key=1
    window_closed key=1
    key_caught_up key=1
    effect_applied handle=1 effect=a origin=predicted key=1 damage=true
    source_stopped time=60)"),
              ElementsAre("stale-key 1"));
}

TEST(Rollback, AnActionThatFinishesIsNotRolledBack) {
  EXPECT_THAT(fired(R"(alice:
    action_predicted handle=1 action=montage key=1 undo_on=resolve
    action_ended handle=1 cause=finished
    source_stopped time=60)"),
              IsEmpty());
}

TEST(Keys, WithoutWindowsANumberIsNewOnlyIfItIsAhead) {
  const std::string lap = R"(alice:
    activation_requested key=1
    activation_rejected key=1
    ability_started key={}
    effect_applied handle=1 effect=a origin=predicted key=1)";
  EXPECT_THAT(fired(fmt::format(fmt::runtime(lap), 16384)), ElementsAre("stale-key 1"));
  EXPECT_THAT(fired(fmt::format(fmt::runtime(lap), "16384\n ability_started key=16385")), IsEmpty());
}

TEST(Keys, AVerdictWithNoAbilityAnswersTheKeysRequest) {
  EXPECT_THAT(fired(R"(alice:
    activation_requested ability=wave key=1
    ability_started ability=wave key=1
    activation_rejected key=1
    source_stopped time=60)"),
              ElementsAre("rejected-still-active 1"));
}

TEST(Keys, VerdictsOfDifferentActorsMayCross) {
  EXPECT_THAT(fired(R"(alice:
    activation_requested key=1
    activation_requested actor=pet key=2
    activation_confirmed key=2
    activation_confirmed key=1)"),
              IsEmpty());
}

TEST(Keys, AGapForgetsThem) {
  EXPECT_THAT(fired(R"(alice:
    activation_requested key=1
    activation_rejected key=1
    effect_applied handle=1 effect=a origin=predicted key=1 seq=900
    activation_confirmed key=1)"),
              ElementsAre("sequence-gap"));
}

TEST(Timeouts, ExactlyTheTimeoutIsInTime) {
  const std::string script = R"(alice: time=0.1
    activation_requested key=1
    activation_requested key=2
    activation_confirmed key=2
    note text=later frame=2 time={}
    source_stopped)";
  EXPECT_THAT(fired(fmt::format(fmt::runtime(script), 5.1)), IsEmpty());
  EXPECT_THAT(fired(fmt::format(fmt::runtime(script), 5.2)), ElementsAre("unresolved-key 1"));
  EXPECT_THAT(fired(fmt::format(fmt::runtime(script), 5.2), {.timeout_seconds = 6}), IsEmpty());
}

TEST(Timeouts, TheyStayOnForAPartialSourceOnlyIfItCoversVerdicts) {
  const std::string rest = "\n activation_requested key=1\n source_stopped time=9";
  EXPECT_THAT(fired("alice: partial=true" + rest), IsEmpty());
  EXPECT_THAT(fired(R"(alice: partial=true covers=["verdicts"])" + rest), ElementsAre("no-answer 1"));
}

TEST(Timeouts, AnAnswerFromBeforeTheRecordingOvertakesNothing) {
  EXPECT_THAT(fired(R"(alice: partial=true covers=["verdicts"]
    activation_requested key=41
    activation_confirmed key=40
    note text=later frame=2 time=9
    source_stopped)"),
              ElementsAre("no-answer 41"));
}

TEST(Timeouts, ASweepMayDropOnlyAKeyThatIsNotWaiting) {
  EXPECT_THAT(fired(R"(alice:
    action_predicted handle=1 action=montage key=1 undo_on=reject
    activation_requested key=2
    key_swept key=1 outcome=dropped
    key_swept key=2 outcome=dropped
    source_stopped time=60)"),
              ElementsAre("unresolved-key 2"));
}

TEST(RuntimeStarted, MakesASourceStrictUnlessAProfileIsNamedOrForced) {
  const std::string oldest_first = R"(
    action_predicted handle=1 action=crouch key=1 undo_on=reject
    action_predicted handle=2 action=slide key=1 undo_on=reject
    key_swept key=1 outcome=rejected
    action_ended handle=1 cause=rollback)";
  const std::string by_runtime = "\n runtime_started" + oldest_first;
  EXPECT_THAT(fired("alice:" + oldest_first), testing::IsEmpty());
  EXPECT_THAT(fired("alice:" + by_runtime), testing::ElementsAre("rollback-order 1"));
  EXPECT_THAT(fired("alice: profile=unreal5" + by_runtime), testing::IsEmpty());
  EXPECT_THAT(fired("alice:" + by_runtime, {.profile = Profile::unreal5}), testing::IsEmpty());
}

}  // namespace
}  // namespace hindsight::replay

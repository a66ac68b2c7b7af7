#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kOneAckForTwoKeys = R"(
  effect_applied handle=1 effect=a origin=predicted key=1
  effect_applied handle=2 effect=b origin=predicted key=2
  effect_applied handle=3 effect=c origin=predicted key=3
  key_caught_up key=2
  effect_removed handle=2 cause=rollback
)";

TEST(CumulativeAcks, CoverEarlierKeysAndNotLaterOnes) {
  const std::string start = std::string(R"(alice: traits=["cumulative_acks"])") + kOneAckForTwoKeys;
  EXPECT_THAT(fired(start + "effect_removed handle=1 cause=rollback\n source_stopped"), IsEmpty());
  EXPECT_THAT(fired(start + "source_stopped"), ElementsAre("missing-rollback 1"));
  EXPECT_THAT(fired(start + "effect_removed handle=3 cause=rollback"), ElementsAre("early-rollback 3"));
}

TEST(CumulativeAcks, ReachAcrossAWrap) {
  EXPECT_THAT(fired(R"(alice: traits=["cumulative_acks"]
    effect_applied handle=1 effect=a origin=predicted key=32767
    window_opened key=1
    key_caught_up key=1
    effect_removed handle=1 cause=rollback
    source_stopped)"),
              IsEmpty());
}

TEST(CumulativeAcks, AreSuggestedOnlyWhereTheyWouldHelp) {
  const std::string start = std::string("alice:") + kOneAckForTwoKeys;
  EXPECT_THAT(first_help(start + "effect_removed handle=1 cause=rollback"), HasSubstr("cumulative_acks"));
  EXPECT_THAT(first_help(start + "effect_removed handle=3 cause=rollback"), Not(HasSubstr("trait")));
}

TEST(AcksAnswer, ACatchUpEndsTheWaitOfARequest) {
  const std::string play = "\n activation_requested key=1\n key_caught_up key=1\n source_stopped time=60";
  EXPECT_THAT(fired(R"(alice: traits=["acks_answer"])" + play), IsEmpty());
  EXPECT_THAT(fired("alice:" + play), ElementsAre("no-answer 1"));
  EXPECT_THAT(first_help("alice:" + play), HasSubstr("the trait acks_answer"));
}

TEST(AcksAnswer, ARequestWithNoCatchUpStillWaits) {
  const std::string play = R"(
    activation_requested key=1
    activation_requested key=2
    key_caught_up key=2
    source_stopped time=60)";
  EXPECT_THAT(fired(R"(alice: traits=["acks_answer"])" + play), ElementsAre("unresolved-key 1"));
  EXPECT_THAT(fired(R"(alice: traits=["acks_answer","Cumulative_Acks"])" + play), IsEmpty());
}

TEST(AcksAnswer, AVerdictThatComesAnywayIsTheFirst) {
  EXPECT_THAT(fired(R"(alice: traits=["acks_answer"]
    activation_requested key=1
    key_caught_up key=1
    activation_rejected key=1)"),
              IsEmpty());
}

TEST(NewestOverrideWins, OnlyAmongOverridesOfOneOrder) {
  const auto play = [](const std::string& first_order, int seen) {
    return "\n effect_applied handle=1 effect=a origin=replicated " + first_order + mana("override", 1) +
           "\n effect_applied handle=2 effect=b origin=replicated order=7" + mana("override", 2) +
           fmt::format("\n state_observed attributes={{\"mana\":{}}}", seen);
  };
  const std::string with_trait = R"(alice: traits=["newest_override_wins"])";
  EXPECT_THAT(fired(with_trait + play("order=7", 2)), IsEmpty());
  EXPECT_THAT(fired(with_trait + play("order=6", 1)), IsEmpty());
  EXPECT_THAT(first_help("alice:" + play("order=7", 2)), HasSubstr("newest_override_wins"));
  EXPECT_THAT(first_help("alice:" + play("order=6", 2)), Not(HasSubstr("trait")));
}

TEST(Traits, OneThatIsMisspeltIsReported) {
  EXPECT_THAT(skipped_in("alice: traits=[\"cumulative_ack\"]\n source_stopped"),
              ElementsAre("alice has traits that this build does not know (cumulative_ack):"));
}

TEST(Advice, MentionsUnrealOnlyToUnreal) {
  const std::string play = "\n activation_requested key=1\n key_swept key=1 outcome=dropped";
  EXPECT_THAT(findings_of(Scene::of("alice: profile=unreal5" + play)).at(0).cause, HasSubstr("Unreal"));
  EXPECT_THAT(findings_of(Scene::of("alice:" + play)).at(0).cause, Not(HasSubstr("Unreal")));
}

const std::string kStack =
    "alice: profile=strict\n attribute_changed attribute=mana base=100"
    "\n effect_applied handle=1 effect=guard origin=replicated" +
    mana("add", 10) +
    "\n activation_requested key=1"
    "\n effect_applied handle=1 effect=guard origin=predicted key=1" +
    mana("add", 20) + "\n";

TEST(RestatedEffect, APredictedStackOwesNoRemoval) {
  EXPECT_THAT(fired(kStack + R"(activation_confirmed key=1
    key_caught_up key=1
    state_observed attributes={"mana":120}
    effect_removed handle=1 cause=replicated frame=9
    source_stopped)"),
              IsEmpty());
}

TEST(RestatedEffect, ARejectedStackMustBeRestatedOrRemoved) {
  const std::string rejected = kStack + "activation_rejected key=1\n";
  const std::string restated =
      "effect_applied handle=1 effect=guard origin=replicated" + mana("add", 10) + "\n";
  EXPECT_THAT(fired(rejected + "source_stopped"), ElementsAre("missing-rollback 1"));
  EXPECT_THAT(fired(rejected + restated + "source_stopped"), IsEmpty());
  EXPECT_THAT(fired(rejected + "effect_removed handle=1 cause=rollback\n source_stopped"), IsEmpty());
  EXPECT_THAT(fired(kStack + restated + "activation_rejected key=1\n source_stopped"), IsEmpty());
}

TEST(RestatedEffect, ASecondStackDoesNotHideTheFirstOnesRejection) {
  EXPECT_THAT(fired(kStack + "effect_applied handle=1 effect=guard origin=predicted key=2" + mana("add", 30) +
                    "\n activation_rejected key=1\n source_stopped"),
              ElementsAre("missing-rollback 1"));
}

TEST(RestatedEffect, AStackThatHasCaughtUpIsComparedWithTheServer) {
  EXPECT_THAT(fired(kStack + R"(activation_confirmed key=1
    key_caught_up key=1
    state_observed attributes={"mana":120} sync=a
    server:
    state_observed attributes={"mana":110} sync=a)"),
              ElementsAre("divergence"));
}

TEST(RestatedEffect, ARefreshedOverrideKeepsItsAge) {
  const std::string first = "\n effect_applied handle=1 effect=a origin=replicated" + mana("override", 1);
  EXPECT_THAT(fired("alice:" + first + "\n effect_applied handle=2 effect=b origin=replicated" +
                    mana("override", 2) + first + "\n state_observed attributes={\"mana\":1}"),
              IsEmpty());
}

TEST(CumulativeAcks, MayBeOfAnInputThatPredictedNothing) {
  EXPECT_THAT(fired(R"(alice: traits=["cumulative_acks"]
    effect_applied handle=1 effect=a origin=predicted key=5
    key_caught_up key=8
    effect_removed handle=1 cause=rollback
    source_stopped)"),
              IsEmpty());
}

TEST(RestatedEffect, AStackWaitsForItsAnswer) {
  EXPECT_THAT(fired(R"(alice:
    effect_applied handle=1 effect=guard origin=replicated
    effect_applied handle=1 effect=guard origin=predicted key=1
    source_stopped time=60)"),
              ElementsAre("no-answer 1"));
}

TEST(RestatedEffect, APredictionThatAnotherKeyRestatedMustStillComeOutIfRejected) {
  const std::string play = R"(alice:
    activation_requested key=1
    effect_applied handle=1 effect=guard origin=predicted key=1
    effect_applied handle=1 effect=guard origin=predicted key=2
    activation_rejected key=1
  )";
  EXPECT_THAT(fired(play + "source_stopped"), ElementsAre("missing-rollback 1"));
  EXPECT_THAT(fired(play + "effect_applied handle=1 effect=guard origin=predicted key=2\n source_stopped"),
              IsEmpty());
}

}  // namespace
}  // namespace hindsight::replay

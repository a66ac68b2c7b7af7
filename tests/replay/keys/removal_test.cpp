// Predicted removals, and the absences that they leave.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kSlow = "effect_applied handle=1 effect=slow origin=replicated\n";
const std::string kSlowRemoved = "alice: profile=strict\n" + kSlow + R"(
  window_opened key=3
  window_closed key=3
  effect_removed handle=1 cause=predicted key=3
)";
const std::string kRejection = "key_swept key=3 outcome=rejected frame=2\n";
const std::string kStop = "\n source_stopped frame=9";

// Key 1 predicts a shield and then a glow. Key 2 removes the shield.
const std::string kShield = "effect_applied handle=1 effect=shield origin=predicted key=1\n";
std::string shield_removed(std::string_view second_window = "") {
  return fmt::format(R"(alice: profile=strict
    window_opened key=1
    {}
    effect_applied handle=2 effect=glow origin=predicted key=1
    window_closed key=1
    window_opened key=2 {}
    effect_removed handle=1 cause=predicted key=2
    window_closed key=2
    )",
                     kShield, second_window);
}

std::string joined(std::initializer_list<std::string_view> parts) {
  std::string script;
  for (const std::string_view part : parts) script += part;
  return script;
}

std::string only_message(const std::string& script) {
  const std::vector<Finding> findings = findings_of(Scene::of(script));
  EXPECT_EQ(findings.size(), 1U);
  return findings.at(0).message;
}

TEST(PredictedRemoval, WithNoKeyIsAnErrorWhoseHelpOffersOne) {
  const std::string keyless = "effect_removed handle=1 cause=predicted";
  EXPECT_THAT(fired("alice:\n" + kSlow + keyless), ElementsAre("unpredictable-effect"));
  EXPECT_THAT(first_help("alice:\n" + kSlow + keyless), HasSubstr("`key`"));
  EXPECT_THAT(only_message(kSlowRemoved + keyless), HasSubstr("removed slow ahead of the server"));
}

TEST(PredictedRemoval, TakesTheEffectOutOfTheStateUntilItComesBack) {
  const std::string slow = "effect_applied handle=1 effect=slow origin=replicated" + mana("add", -5) + "\n";
  EXPECT_THAT(fired("alice:\n attribute_changed attribute=mana base=10\n" + slow + R"(
    effect_removed handle=1 cause=predicted key=3
    state_observed attributes={"mana":10}
    )" + kRejection +
                    slow + R"(state_observed attributes={"mana":5})" + kStop),
              IsEmpty());
}

TEST(PredictedRemoval, EndsByAReturnOrAnyOtherRemovalBeforeOrAfterItsKeyResolves) {
  for (const std::string resolution : {kRejection.c_str(), "key_caught_up key=3 frame=2\n"}) {
    for (const std::string end :
         {kSlow.c_str(), "effect_removed handle=1 cause=replicated\n",
          "effect_removed handle=1 cause=expired\n", "effect_removed handle=1 cause=removed\n",
          "effect_removed handle=1 cause=rollback\n", "actor_destroyed\n", "world_ended\n"}) {
      EXPECT_THAT(fired(joined({kSlowRemoved, resolution, end, kStop})), IsEmpty()) << resolution << end;
      EXPECT_THAT(fired(joined({kSlowRemoved, end, resolution, kStop})), IsEmpty()) << end << resolution;
    }
  }
}

TEST(PredictedRemoval, ThatOutlastsTheFrameOfItsKeysResolutionIsAMissingRollback) {
  const std::string too_late = "note text=next frame=3\n" + kSlow + kStop;
  EXPECT_THAT(fired(kSlowRemoved + kRejection + too_late), ElementsAre("missing-rollback 3"));
  EXPECT_EQ(only_message(kSlowRemoved + kRejection + kStop),
            "slow is still removed after key 3 was rejected");
  EXPECT_EQ(only_message(kSlowRemoved + "key_caught_up key=3" + kStop),
            "slow is still removed after key 3 caught up");
  EXPECT_THAT(fired(kSlowRemoved + "actor_destroyed actor=ogre\n" + kRejection + kStop),
              ElementsAre("missing-rollback 3"));
}

TEST(PredictedRemoval, ThatOutlastsAnAncestorsRejectionIsAMissingCascade) {
  const std::string play = "alice:\n" + kSlow + R"(
    window_opened key=3
    window_opened key=4 parent=3
    effect_removed handle=1 cause=predicted key=4
    )" + kRejection + kStop;
  EXPECT_THAT(fired(play), ElementsAre("missing-cascade 4"));
  EXPECT_EQ(only_message(play), "slow is still removed after an ancestor of key 4 was rejected");
}

TEST(PredictedRemoval, PassesToAnotherKey) {
  const std::string play =
      kSlowRemoved + "window_opened key=4\n" + kRejection + "effect_removed handle=1 cause=predicted key=4\n";
  EXPECT_THAT(fired(play + kStop), IsEmpty());
  EXPECT_THAT(fired(play + "key_caught_up key=4 frame=5" + kStop), ElementsAre("missing-rollback 4"));
}

TEST(PredictedRemoval, UnderAResolvedKeyIsStale) {
  const std::string play =
      "alice:\n" + kSlow +
      "window_opened key=3\n key_caught_up key=3\n effect_removed handle=1 cause=predicted key=3" + kStop;
  EXPECT_THAT(fired(play), ElementsAre("stale-key 3"));
  EXPECT_THAT(only_message(play), testing::StartsWith("the removal of slow was predicted under key 3"));
}

TEST(PredictedRemoval, KeepsItsKeyWaitingUntilItEnds) {
  const std::string stop = "source_stopped frame=600 time=10";
  EXPECT_THAT(fired(kSlowRemoved + stop), ElementsAre("no-answer 3"));
  EXPECT_THAT(only_message(kSlowRemoved + "key_swept key=3 outcome=dropped"),
              HasSubstr("the removal of slow was still predicted"));
  for (const std::string end : {kSlow.c_str(), "actor_destroyed\n", "world_ended\n"})
    EXPECT_THAT(fired(joined({kSlowRemoved, end, stop})), IsEmpty()) << end;
}

TEST(PredictedRemoval, OfAnEffectThatWasNeverRecordedIsListedAsUnchecked) {
  EXPECT_THAT(skipped_in("alice:\n effect_removed handle=1 cause=predicted key=3" + kStop),
              Contains("alice predicted the removal of an effect that it did not have: missing-rollback"));
}

TEST(PredictedRemoval, TakesNoPartInTheOrderOfRollbacks) {
  const std::string glow = "effect_applied handle=2 effect=glow origin=predicted key=3\n";
  const std::string removal = "effect_removed handle=1 cause=predicted key=3\n";
  const std::string rollback = "effect_removed handle=2 cause=rollback\n";
  for (const std::string& made : {glow + removal, removal + glow}) {
    for (const std::string& undone : {rollback + kSlow, kSlow + rollback})
      EXPECT_THAT(fired(joined({"alice: profile=strict\n", kSlow, made, kRejection, undone, kStop})),
                  IsEmpty());
  }
}

TEST(PredictedRemoval, IsNoEarlyExpiryAndLeavesTheTimerRunning) {
  const std::string slow = "effect_applied handle=1 effect=slow origin=predicted key=1 duration=4";
  const std::string play = "alice:\n" + slow + "\n effect_removed handle=1 cause=predicted key=2 time=1\n";
  EXPECT_THAT(fired(play + "effect_removed handle=1 cause=expired"), IsEmpty());
  EXPECT_THAT(fired(play + slow + " time=3\n effect_removed handle=1 cause=expired time=4"), IsEmpty());
}

TEST(PredictedRemoval, MakesASyncLabelIncomparableWhileItIsLive) {
  const std::string observations = R"(state_observed attributes={"mana":1} sync=a
    server:
    state_observed attributes={"mana":2} sync=a)";
  // The sweep ends the key's wait, so only the absence is left in flight.
  EXPECT_THAT(fired(kSlowRemoved + kRejection + observations), IsEmpty());
  EXPECT_THAT(fired(kSlowRemoved + kRejection + kSlow + observations), ElementsAre("divergence"));
}

TEST(Restoration, OfAPredictionNeedsNoWindowAndIsBoundToItsKeyAgain) {
  const std::string play = shield_removed() + "key_swept key=2 outcome=rejected frame=2\n" + kShield +
                           "key_caught_up key=1 frame=3\n effect_removed handle=2 cause=rollback\n";
  EXPECT_THAT(fired(play + "effect_removed handle=1 cause=rollback" + kStop), IsEmpty());
  EXPECT_EQ(only_message(play + kStop), "shield is still applied after key 1 caught up");
}

TEST(Restoration, UnderAKeyThatFellInTheSameFrameOwesItsRollback) {
  const std::string play = shield_removed("parent=1") + "key_swept key=1 outcome=rejected frame=2\n";
  const std::string glow_goes = "effect_removed handle=2 cause=rollback\n";
  const std::string shield_goes = "effect_removed handle=1 cause=rollback\n";
  for (const std::string& undone :
       {joined({kShield, glow_goes, shield_goes}), joined({kShield, shield_goes, glow_goes}),
        joined({glow_goes, kShield, shield_goes})})
    EXPECT_THAT(fired(joined({play, undone, kStop})), IsEmpty()) << undone;
  EXPECT_THAT(fired(play + glow_goes + kShield + kStop), ElementsAre("missing-rollback 1"));
}

TEST(Restoration, UnderAKeyThatResolvedLongBeforeOwesItsRollback) {
  EXPECT_THAT(fired(shield_removed() + R"(key_caught_up key=1 frame=2
    effect_removed handle=2 cause=rollback
    key_swept key=2 outcome=rejected frame=4
    )" + kShield + kStop),
              ElementsAre("missing-rollback 1"));
}

TEST(Restoration, IsNotPairedWithTheServersEffectsAgain) {
  const std::string shield = "effect_applied handle=1 effect=shield origin=predicted key=1";
  EXPECT_THAT(fired("alice:\n" + shield + mana("add", 5) +
                    "\n effect_removed handle=1 cause=predicted key=2\n" + shield + mana("add", 3) + R"(
    server:
    effect_applied handle=1 effect=shield origin=authority key=1 client=alice)" +
                    mana("add", 5) + R"(
    effect_applied handle=2 effect=shield origin=authority key=1 client=alice)" +
                    mana("add", 9)),
              IsEmpty());
}

TEST(Restoration, OfAStackOwesNoRemovalButMustBeRestatedAfterARejection) {
  const std::string stack = "effect_applied handle=1 effect=slow origin=predicted key=1\n";
  const std::string play =
      "alice:\n" + kSlow + stack + "effect_removed handle=1 cause=predicted key=2\n" + stack;
  EXPECT_THAT(fired(play + "key_caught_up key=1" + kStop), IsEmpty());
  EXPECT_THAT(fired(play + "key_swept key=1 outcome=rejected" + kStop), ElementsAre("missing-rollback 1"));
}

TEST(Restoration, KeepsAnOverridesAge) {
  const std::string first = "effect_applied handle=1 effect=a origin=replicated" + mana("override", 1) + "\n";
  EXPECT_THAT(fired("alice:\n" + first + "effect_applied handle=2 effect=b origin=replicated" +
                    mana("override", 2) + "\n effect_removed handle=1 cause=predicted key=3\n" + first +
                    R"(state_observed attributes={"mana":1})"),
              IsEmpty());
}

TEST(Restoration, IsNotTakenForTheServersCopyOfAPrediction) {
  const std::string cost = "effect=cost" + mana("add", -5);
  const std::string servers = "effect_applied handle=1 origin=replicated " + cost + "\n";
  EXPECT_THAT(
      fired(
          "alice:\n attribute_changed attribute=mana base=10\n" + servers +
          "effect_removed handle=1 cause=predicted key=1\n effect_applied handle=2 origin=predicted key=2 " +
          cost + R"(
    key_caught_up key=2 frame=2
    effect_removed handle=2 cause=rollback
    key_swept key=1 outcome=rejected frame=4
    )" + servers +
          kStop),
      IsEmpty());
}

TEST(Restoration, PlaysItsCueAgain) {
  const std::string copy = R"(effect_applied handle=2 effect=shield origin=replicated key=1 cues=["glow"]
  )";
  const std::string play = R"(alice:
    effect_applied handle=1 effect=shield origin=predicted key=1 cues=["glow"]
    cue_played cue=glow phase=added origin=predicted key=1
    key_caught_up key=1 frame=2
    )" + copy + R"(effect_removed handle=1 cause=rollback
    effect_removed handle=2 cause=predicted key=2 frame=3
  )";
  const std::string off = "cue_played cue=glow phase=removed origin=predicted key=2\n";
  const std::string back = "key_swept key=2 outcome=rejected frame=4\n" + copy +
                           "cue_played cue=glow phase=added origin=replicated key=1" + kStop;
  EXPECT_THAT(fired(play + off + back), IsEmpty());
  EXPECT_THAT(fired(play + back), IsEmpty());
}

}  // namespace
}  // namespace hindsight::replay

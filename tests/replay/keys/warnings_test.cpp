#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

std::string both_apply(const std::string& predicted, const std::string& applied) {
  return "alice:\n effect_applied handle=1 effect=cost origin=predicted key=1 " + predicted +
         "\n server:\n effect_applied handle=1 effect=cost origin=authority instant=true key=1 "
         "client=alice " +
         applied;
}

TEST(WrongAmount, NeedsADifferenceThatMatters) {
  EXPECT_THAT(fired(both_apply(mana("add", -10), mana("add", -50))), ElementsAre("wrong-amount 1"));
  EXPECT_THAT(fired(both_apply(mana("add", 2), mana("multiply", 2))), ElementsAre("wrong-amount 1"));
  EXPECT_THAT(fired(both_apply(mana("add", -10), mana("add", -10.0001))), IsEmpty());
  EXPECT_THAT(fired(both_apply(mana("add", -10), "")), IsEmpty());
  EXPECT_THAT(
      fired(both_apply(
          mana("add", -10),
          R"(modifiers=[{"attribute":"mana","op":"add","value":-4},{"attribute":"rage","op":"add","value":0},{"attribute":"mana","op":"add","value":-6}])")),
      IsEmpty());
}

TEST(WrongAmount, TheServerMayApplyTheEffectAgainWithAnotherAmount) {
  EXPECT_THAT(
      fired(both_apply(mana("add", -10), mana("add", -3)) +
            "\n effect_applied handle=2 effect=cost origin=authority instant=true key=1 client=alice" +
            mana("add", -10)),
      IsEmpty());
}

const std::string kCost =
    "alice:\n attribute_changed attribute=mana base=100\n"
    "effect_applied handle=1 effect=cost origin=predicted key=1" +
    mana("add", -10) + "\n";
const std::string kAck = "key_caught_up key=1 frame=6 time=0.1\n effect_removed handle=1 cause=rollback\n";

TEST(Flicker, TheValueMustComeBackInALaterFrameAndSoon) {
  const std::string back = kCost + kAck + "attribute_changed attribute=mana ";
  EXPECT_THAT(fired(back + "base=90 frame=7 time=0.12"), ElementsAre("flicker 1"));
  EXPECT_THAT(fired(back + "base=90"), IsEmpty());
  EXPECT_THAT(fired(back + "base=80 frame=7 time=0.12"), IsEmpty());
  EXPECT_THAT(fired(back + "base=90 frame=300 time=5"), IsEmpty());
}

TEST(Flicker, ASecondChangeOfTheSameSizeIsNotTheCopy) {
  EXPECT_THAT(fired(kCost + "attribute_changed attribute=mana base=90\n" + kAck +
                    "attribute_changed attribute=mana base=80 frame=7 time=0.12"),
              IsEmpty());
}

TEST(Flicker, ANewerPredictionExplainsTheValue) {
  EXPECT_THAT(fired(kCost + kAck + "effect_applied handle=2 effect=cost origin=predicted key=2 frame=7" +
                    mana("add", -10) +
                    "\n key_caught_up key=2 frame=9\n effect_removed handle=2 cause=rollback\n "
                    "attribute_changed attribute=mana base=90"),
              IsEmpty());
}

TEST(Flicker, TheCopyOfAnotherLivePredictionIsNotThisOnes) {
  EXPECT_THAT(fired(kCost + "effect_applied handle=2 effect=cost origin=predicted key=2" + mana("add", -10) +
                    "\n" + kAck + "attribute_changed attribute=mana base=90 frame=7 time=0.12"),
              IsEmpty());
}

TEST(Flicker, NeedsAKeyThatWasNotRejectedAndIsNotStillAsking) {
  const std::string back = "attribute_changed attribute=mana base=90 frame=8 time=0.2";
  const std::string asked = kCost + "activation_requested key=1\n" + kAck;
  EXPECT_THAT(fired(asked + back), IsEmpty());
  EXPECT_THAT(fired(asked + "activation_rejected key=1\n" + back), IsEmpty());
  EXPECT_THAT(fired(asked + "activation_confirmed key=1\n" + back), ElementsAre("flicker 1"));
}

TEST(Flicker, AnEffectShorterThanTheRoundTripPlaysTwice) {
  const std::string shown =
      "alice:\n effect_applied handle=1 effect=haste origin=predicted key=1 duration=0.1\n";
  const std::string expires = "effect_removed handle=1 cause=expired frame=6 time=0.1\n";
  const std::string copy = "effect_applied handle=2 effect=haste origin=replicated ";
  EXPECT_THAT(fired(shown + expires + copy + "key=1 frame=12 time=0.2"), ElementsAre("flicker 1"));
  EXPECT_THAT(fired(shown + expires + copy + "frame=12 time=0.2"), IsEmpty());
  EXPECT_THAT(fired(shown + copy + "key=1\n" + expires), IsEmpty());
}

std::string beam(const std::string& on_client, const std::string& on_server,
                 const std::string& key = "key=1") {
  return fmt::format(
      "alice:\n ability_started {2} time=1\n {0}\n source_stopped time=90\n"
      "server: time=500\n ability_started {2} client=alice time=501\n {1}\n source_stopped time=590",
      on_client, on_server, key);
}

TEST(EndMismatch, TimesEachRunOnItsOwnClock) {
  EXPECT_THAT(fired(beam("ability_ended time=2", "ability_ended time=507")), IsEmpty());
  EXPECT_THAT(fired(beam("ability_ended time=2", "ability_ended time=507.1")), ElementsAre("end-mismatch 1"));
  EXPECT_THAT(fired(beam("", "ability_ended time=502")), ElementsAre("end-mismatch 1"));
  EXPECT_THAT(fired(beam("", "ability_ended time=502", "key=9 server_key=true")),
              ElementsAre("end-mismatch 9"));
}

TEST(EndMismatch, ARunThatWasInterruptedOrWhoseEndMayBeLostDidNotEnd) {
  EXPECT_THAT(fired(beam("", "")), IsEmpty());
  EXPECT_THAT(fired(beam("world_ended time=2", "")), IsEmpty());
  EXPECT_THAT(fired(beam("ability_ended time=2", "actor_destroyed time=503")), IsEmpty());
  EXPECT_THAT(fired(beam("ability_ended time=2", "note text=a seq=50")), ElementsAre("sequence-gap"));
}

TEST(EndMismatch, ASideWithNoClockIsNotTakenToBeQuick) {
  EXPECT_THAT(fired(R"(alice:
    ability_started key=1
    ability_ended key=1
    server:
    ability_started key=1 client=alice
    ability_ended key=1 time=30)"),
              IsEmpty());
}

TEST(CutShort, NeedsTheClientsOrdinaryEndAndUnfinishedWork) {
  const std::string running = "server:\n ability_started key=1 client=alice\n";
  const std::string ends = "ability_ended key=1 remote=true";
  const std::string awaits = running + "data_awaited activation=1\n";
  EXPECT_THAT(fired(awaits + ends), ElementsAre("cut-short 1"));
  EXPECT_THAT(fired(awaits + "data_abandoned activation=1\n" + ends), ElementsAre("cut-short 1"));
  EXPECT_THAT(fired(awaits + "data_abandoned activation=1\n" + ends + " time=1"), IsEmpty());
  EXPECT_THAT(fired(awaits + ends + " cancelled=true"), IsEmpty());
  EXPECT_THAT(fired(awaits + "ability_ended key=1"), IsEmpty());
  EXPECT_THAT(fired(awaits + "data_received activation=1\n data_delivered activation=1\n" + ends), IsEmpty());
}

TEST(EarlyExpiry, MustBeEarlyByAFifthAndByHalfASecond) {
  const auto lasts = [](double duration, double seconds, const std::string& cause = "expired") {
    return fired(
        fmt::format("server:\n effect_applied handle=1 effect=e origin=authority duration={}\n"
                    "effect_removed handle=1 cause={} time={}",
                    duration, cause, seconds));
  };
  EXPECT_THAT(lasts(10, 7.9), ElementsAre("early-expiry"));
  EXPECT_THAT(lasts(10, 8.1), IsEmpty());
  EXPECT_THAT(lasts(1, 0.6), IsEmpty());
  EXPECT_THAT(lasts(10, 1, "removed"), IsEmpty());
  EXPECT_THAT(lasts(10, 0), IsEmpty());
}

TEST(EarlyExpiry, AReplicatedEffectMayBeOldAndAStackMayKeepItsTimer) {
  EXPECT_THAT(fired(R"(alice:
    effect_applied handle=1 effect=e origin=replicated duration=10 time=1
    effect_removed handle=1 cause=expired time=2
    server:
    effect_applied handle=1 effect=e origin=authority duration=10
    effect_applied handle=1 effect=e origin=authority duration=10 time=8
    effect_removed handle=1 cause=expired time=10)"),
              IsEmpty());
}

TEST(CueStuck, NeedsACueThatEffectsOwnedAndThatStaysOn) {
  const std::string lists = "effect_applied handle=1 effect=burn origin=replicated cues=[\"flames\"]\n";
  const std::string on = "cue_played cue=flames phase=added origin=replicated ";
  const std::string loose = "alice:\n" + lists + on + "\n effect_removed handle=1 cause=replicated time=1\n";
  const std::string later = "\n source_stopped time=60";
  EXPECT_THAT(fired(loose + later), ElementsAre("cue-stuck"));
  EXPECT_THAT(fired(loose + "cue_played cue=flames phase=removed origin=replicated time=4" + later),
              IsEmpty());
  EXPECT_THAT(fired(loose + lists + later), IsEmpty());
  EXPECT_THAT(fired("alice:\n" + on + later), IsEmpty());
  EXPECT_THAT(
      fired("alice:\n" + lists + "effect_removed handle=1 cause=replicated\n" + on + "time=30" + later),
      IsEmpty());
}

TEST(PredictionSkipped, APredictionThatWasMadeIsNotReported) {
  EXPECT_THAT(fired("alice:\n prediction_skipped what=heal"), ElementsAre("prediction-skipped"));
  EXPECT_THAT(fired("alice:\n effect_applied handle=1 effect=heal origin=predicted key=1"), IsEmpty());
}

std::vector<std::string> refusals(std::initializer_list<std::string> each) {
  std::string script = "server:\n";
  for (const std::string& fields : each) script += "activation_refused reason=cooldown " + fields + "\n";
  return fired(script);
}

TEST(RepeatedRefusal, FiresOnceForEachBurst) {
  EXPECT_THAT(refusals({"key=1 time=1", "key=2 time=1.4", "key=3 time=1.8", "key=4 time=2.2",
                        "key=5 time=2.6", "key=6 time=9", "key=7", "key=8"}),
              ElementsAre("repeated-refusal 3", "repeated-refusal 8"));
}

TEST(RepeatedRefusal, CountsOnlyDifferentRequestsOfOneKindWithinASecond) {
  EXPECT_THAT(refusals({"key=1 time=1", "key=2 time=1.6", "key=3 time=2.2"}), IsEmpty());
  EXPECT_THAT(refusals({"key=1 time=1", "key=2 reason=cost", "key=3"}), IsEmpty());
  EXPECT_THAT(refusals({"key=1 time=1", "key=2 client=bob", "key=3"}), IsEmpty());
  EXPECT_THAT(refusals({"key=1 time=1", "key=1", "key=1"}), IsEmpty());
  EXPECT_THAT(refusals({"key=1", "key=2", "key=3"}), IsEmpty());
}

TEST(RepeatedRefusal, CountsRequestsThatArriveInOneFrameOnce) {
  EXPECT_THAT(refusals({"key=1 time=1 frame=60", "key=2", "key=3", "key=4 time=1.1 frame=66"}), IsEmpty());
  EXPECT_THAT(
      refusals({"key=1 time=1 frame=60", "key=2", "key=3 time=1.1 frame=66", "key=4 time=1.2 frame=72"}),
      ElementsAre("repeated-refusal 4"));
}

TEST(Unrequested, NeedsAWholeClientThatRecordsItsRequests) {
  const std::string server =
      "\n server:\n activation_refused key=1\n activation_refused key=1\n activation_refused key=2";
  EXPECT_THAT(fired("alice:\n activation_requested key=1\n source_stopped" + server),
              ElementsAre("unrequested 2"));
  EXPECT_THAT(fired("alice:\n activation_requested key=1" + server), IsEmpty());
  const std::string only_windows = "alice:\n window_opened key=1\n source_stopped" + server;
  EXPECT_THAT(fired(only_windows), IsEmpty());
  EXPECT_THAT(skipped_in(only_windows), Contains("alice records no requests: unrequested"));
}

TEST(UnknownClient, IsOneFindingInPlaceOfOneForEachKey) {
  const std::string plays = "\n activation_requested key=1\n activation_confirmed key=1\n source_stopped\n";
  const std::string server =
      "server:\n activation_accepted key=1\n activation_accepted key=1 client=bob\n source_stopped";
  EXPECT_THAT(fired("alice~1:" + plays + "bob~2:" + plays + server), ElementsAre("unknown-client"));
  EXPECT_THAT(fired("alice:" + plays + server), IsEmpty());
  EXPECT_THAT(fired("spectator:\n source_stopped\n" + server), IsEmpty());
}

TEST(UnresolvedKey, CountsTheTimeUpToTheStopButNotAHitch) {
  const std::string passed_over =
      "alice:\n activation_requested key=1\n window_opened key=2\n key_caught_up key=2\n";
  EXPECT_THAT(fired(passed_over + "source_stopped time=60 frame=9"), ElementsAre("unresolved-key 1"));
  EXPECT_THAT(fired(passed_over + "activation_confirmed key=1 time=60 frame=9\n source_stopped"), IsEmpty());
}

TEST(UnresolvedKey, IsTimedInASourceWithNoFrames) {
  EXPECT_THAT(fired(R"(alice:
    activation_requested key=1
    window_opened key=2
    key_caught_up key=2
    note text=a time=30
    activation_confirmed key=1 time=60
    source_stopped)"),
              ElementsAre("unresolved-key 1"));
}

TEST(StateMismatch, FiresAgainOnceTheValueHasAgreed) {
  std::string script = "alice:\n attribute_changed attribute=mana base=100\n";
  for (const int seen : {90, 80, 100, 70})
    script += fmt::format("state_observed attributes={{\"mana\":{}}}\n", seen);
  for (const char* tags : {"[\"a\"]", "[\"b\"]", "[]", "[\"a\"]"})
    script += fmt::format("state_observed tags={}\n", tags);
  std::vector<Seq> seqs;
  for (const Finding& finding : findings_of(Scene::of(script))) seqs.push_back(finding.seq);
  EXPECT_THAT(seqs, ElementsAre(3, 6, 7, 10));
}

TEST(Flicker, RegenerationInBetweenDoesNotHideIt) {
  EXPECT_THAT(fired(kCost + kAck +
                    "attribute_changed attribute=mana base=101 frame=7 time=0.12\n"
                    "attribute_changed attribute=mana base=91 frame=8 time=0.14"),
              ElementsAre("flicker 1"));
}

TEST(Flicker, AnEffectThatWasThereAllAlongIsNotBroughtBack) {
  const std::string copy = "effect_applied handle=2 effect=cost origin=replicated ";
  EXPECT_THAT(fired("alice:\n" + copy + "\n effect_applied handle=1 effect=cost origin=predicted key=1\n" +
                    kAck + copy + "frame=9 time=0.2"),
              IsEmpty());
}

TEST(EndMismatch, ASideThatLeftAsItEndedWasNotIgnored) {
  EXPECT_THAT(fired(beam("ability_ended time=2\n world_ended", "ability_ended time=531")), IsEmpty());
  EXPECT_THAT(fired(beam("ability_ended time=31", "ability_ended time=502\n world_ended client=alice")),
              IsEmpty());
}

TEST(RepeatedRefusal, IsListedAsUncheckedForAClientAlone) {
  EXPECT_THAT(skipped_in("alice: partial=true\n activation_rejected key=1\n activation_rejected key=2\n "
                         "activation_rejected key=3"),
              Contains("alice was rejected, and no server recorded why: repeated-refusal"));
}

}  // namespace
}  // namespace hindsight::replay

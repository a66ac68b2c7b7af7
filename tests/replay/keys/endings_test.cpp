#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

const std::string kInFlight = R"(alice:
  activation_requested key=1
  ability_started key=1
  effect_applied handle=1 effect=cost origin=predicted key=1 cues=["glow"]
  cue_played cue=glow phase=added origin=predicted key=1
)";

class Ending : public testing::TestWithParam<std::string> {};

TEST_P(Ending, LeavesNothingWaiting) {
  EXPECT_THAT(fired(kInFlight + GetParam() + "\n source_stopped time=60 frame=3600"), IsEmpty());
}

TEST_P(Ending, IgnoresLateAnswers) {
  EXPECT_THAT(fired(kInFlight + GetParam() + R"(
    activation_rejected key=1 frame=2
    key_caught_up key=1
    source_stopped)"),
              IsEmpty());
}

TEST_P(Ending, LetsTheGameTearDownAfterwardsOnce) {
  const std::string teardown = R"(
    effect_removed handle=1 cause=rollback
    cue_played cue=glow phase=removed origin=predicted key=1
    ability_ended key=1)";
  EXPECT_THAT(fired(kInFlight + GetParam() + teardown + "\n source_stopped"), IsEmpty());
  EXPECT_THAT(fired(kInFlight + GetParam() + teardown + teardown),
              ElementsAre("double-rollback", "double-end 1"));
}

TEST_P(Ending, DoesNotExcuseAWaitThatWasAlreadyTooLong) {
  EXPECT_THAT(
      fired(kInFlight + "window_opened key=2\n key_caught_up key=2\n" + GetParam() + " time=60 frame=3600"),
      Contains("unresolved-key 1"));
}

TEST_P(Ending, ForgetsWhatTheActorHadAndWasGranted) {
  EXPECT_THAT(fired(R"(alice:
    ability_granted net_policy=server_only instancing=per_actor
    tags_changed added=["stunned"]
    attribute_changed attribute=mana base=5
    )" + GetParam() +
                    R"(
    state_observed attributes={"mana":100} tags=[]
    ability_started)"),
              IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Each, Ending, testing::Values("world_ended", "actor_destroyed"),
                         [](const auto& each) { return each.param; });

TEST(ActorDestroyed, AKeyThatAlsoWaitsOnAnotherActorGoesOnWaiting) {
  const std::string play =
      kInFlight + "effect_applied handle=2 effect=slow origin=predicted key=1 actor=ogre\n actor_destroyed\n";
  EXPECT_THAT(fired(play + "source_stopped time=60"), ElementsAre("no-answer 1"));
  EXPECT_THAT(fired(play + "activation_rejected key=1\n source_stopped"), ElementsAre("missing-rollback 1"));
}

TEST(WorldEnded, ALateVerdictDoesNotCountAgainstTheNumbersNextIssue) {
  EXPECT_THAT(fired(kInFlight + R"(world_ended
    activation_requested key=1 ability=wave
    activation_confirmed key=1 ability=dash
    activation_confirmed key=1 ability=wave
    source_stopped time=60)"),
              IsEmpty());
}

TEST(WorldEnded, TheNextWorldIsCheckedInFull) {
  EXPECT_THAT(fired(kInFlight + R"(world_ended
    activation_requested key=1
    effect_applied handle=1 effect=cost origin=predicted key=1
    activation_rejected key=1
    source_stopped)"),
              ElementsAre("missing-rollback 1"));
}

// The first world's verdict never arrives, and the second world's is the opposite.
const std::string kTwoWorlds = R"(alice:
  activation_requested key=1
  world_ended
  activation_requested key=1
  activation_rejected key=1
  source_stopped
)";

TEST(WorldEnded, EachWorldsKeysArePairedWithItsOwn) {
  for (const char* ending : {"world_ended", "world_ended client=alice"}) {
    const std::string first_world = kTwoWorlds + "server:\n activation_accepted key=1\n" + ending;
    EXPECT_THAT(fired(first_world + "\n activation_refused key=1\n source_stopped"), IsEmpty());
    EXPECT_THAT(fired(first_world + "\n activation_accepted key=1\n source_stopped"),
                ElementsAre("verdict-mismatch 1"));
  }
}

TEST(WorldEnded, KeysThatCannotBePairedAreReportedAsUnchecked) {
  for (const std::string servers :
       {"server:\n activation_accepted key=1\n activation_refused key=1\n source_stopped",
        "server:\n activation_refused key=1\n source_stopped",
        "server1:\n activation_accepted key=1\n source_stopped\n server2:\n activation_refused key=1\n "
        "source_stopped"}) {
    EXPECT_THAT(fired(kTwoWorlds + servers), IsEmpty()) << servers;
    EXPECT_THAT(skipped_in(kTwoWorlds + servers),
                Contains(testing::ContainsRegex("^alice .* again.*verdict-mismatch")));
  }
}

TEST(WorldEnded, AWorldWhoseServerWasNotRecordedProvesNothing) {
  const std::string play = R"(alice:
    activation_requested key=1
    activation_confirmed key=1
    world_ended
    activation_requested key=2
    activation_confirmed key=2
    source_stopped
    server:
    activation_accepted key=1
    source_stopped)";
  EXPECT_THAT(fired(play), IsEmpty());
  EXPECT_THAT(skipped_in(play),
              Contains("alice predicted in a world that no recorded server saw: verdict-mismatch"));
}

TEST(WorldEnded, OneClientLeavingDoesNotEndTheServersWorld) {
  EXPECT_THAT(fired(R"(server:
    attribute_changed attribute=mana base=5
    ability_started key=1 client=bob
    world_ended client=alice
    ability_ended key=1 client=bob
    state_observed attributes={"mana":100})"),
              ElementsAre("state-mismatch"));
}

TEST_P(Ending, ForgivesALateEndOnceTheAbilityRunsAgain) {
  EXPECT_THAT(
      fired(kInFlight + GetParam() + "\n ability_started key=2\n ability_ended key=1\n ability_ended key=2"),
      IsEmpty());
}

TEST_P(Ending, ExcusesTheServerFromActing) {
  EXPECT_THAT(
      fired(kInFlight + GetParam() + "\n key_caught_up key=1\n source_stopped\n server:\n source_stopped"),
      IsEmpty());
}

TEST_P(Ending, TakesAnActionThatNamesNoActor) {
  EXPECT_THAT(fired(kInFlight + "action_predicted handle=2 action=wave undo_on=resolve key=1\n" + GetParam() +
                    "\n source_stopped time=60"),
              IsEmpty());
}

TEST(WorldEnded, ASecondAnswerShowsThatTheFirstWasForTheOldWorld) {
  const std::string first_answer = kInFlight + R"(world_ended
    activation_requested key=1
    effect_applied handle=2 effect=cost origin=predicted key=1
    activation_confirmed key=1 frame=2 time=0.1
    key_caught_up key=1
    note text=a frame=3 time=0.2
  )";
  const std::string both = first_answer +
                           "activation_confirmed key=1\n key_caught_up key=1\n effect_removed handle=2 "
                           "cause=rollback\n source_stopped";
  EXPECT_THAT(fired(both), IsEmpty());
  EXPECT_THAT(skipped_in(both), Contains(testing::ContainsRegex("old world's answer.*missing-rollback")));
  EXPECT_THAT(fired(first_answer + "source_stopped"), ElementsAre("missing-rollback 1"));
}

TEST(WorldEnded, ASyncLabelIsComparedAcrossWorldsOnlyIfItIsUsedOnce) {
  const std::string client = "alice:\n world_ended\n state_observed attributes={\"mana\":50} sync=r1\n";
  const std::string server = "server:\n state_observed attributes={\"mana\":100} sync=r1\n";
  EXPECT_THAT(fired(client + server), ElementsAre("divergence"));
  EXPECT_THAT(fired(client + server + "world_ended\n state_observed attributes={\"mana\":50} sync=r1"),
              IsEmpty());
}

}  // namespace
}  // namespace hindsight::replay

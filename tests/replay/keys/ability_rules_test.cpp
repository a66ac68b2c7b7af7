#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

bool may_start(std::string_view side, std::string_view policy, std::string_view how) {
  return fired(fmt::format("{}:\n ability_granted net_policy={} instancing=per_actor\n ability_started {}",
                           side, policy, how))
      .empty();
}

TEST(Policy, AClientNeedsTheKindOfKeyThatThePolicyNames) {
  EXPECT_TRUE(may_start("alice", "local_predicted", "key=1"));
  EXPECT_FALSE(may_start("alice", "local_predicted", ""));
  EXPECT_FALSE(may_start("alice", "local_predicted", "key=1 server_key=true"));
  EXPECT_TRUE(may_start("alice", "server_initiated", "key=1 server_key=true"));
  EXPECT_FALSE(may_start("alice", "server_initiated", "key=1"));
  EXPECT_FALSE(may_start("alice", "server_only", "key=1 server_key=true"));
  EXPECT_TRUE(may_start("alice", "local_only", ""));
}

TEST(Policy, OnlyTheOwnerStartsALocalAbility) {
  EXPECT_TRUE(may_start("alice", "local_only owner=alice", ""));
  EXPECT_TRUE(may_start("alice~3f9c", "local_only owner=alice", ""));
  EXPECT_FALSE(may_start("bob", "local_only owner=alice", ""));
  EXPECT_FALSE(may_start("server", "local_only owner=alice", ""));
  EXPECT_TRUE(may_start("server", "local_only", ""));
}

TEST(Instancing, ANonInstancedAbilityMayOutliveItsRejectionButNotSendData) {
  EXPECT_THAT(fired(R"(alice:
    ability_granted net_policy=local_predicted instancing=non_instanced
    activation_requested key=1
    ability_started key=1
    data_sent activation=1
    activation_rejected key=1
    source_stopped)"),
              ElementsAre("instancing-violation 1"));
}

TEST(Activations, AnEndMayLeaveOutTheKeyAndClientOfItsStart) {
  EXPECT_THAT(fired("server:\n ability_started key=4 client=alice\n ability_ended\n ability_ended key=4"),
              ElementsAre("double-end 4"));
}

TEST(TargetData, EachTaskThatWasListeningGetsTheValueOnce) {
  const std::string script = R"(server:
    ability_started key=1 client=alice
    data_awaited activation=1
    data_awaited activation=1 slot=target
    data_received activation=1
    data_delivered activation=1
    data_delivered activation=1
  )";
  EXPECT_THAT(fired(script), IsEmpty());
  EXPECT_THAT(fired(script + "data_delivered activation=1"), ElementsAre("stale-data 1"));
}

TEST(TargetData, AValueThatNobodyCollectedIsGoneWhenItsKeyComesRound) {
  EXPECT_THAT(fired(R"(server:
    data_received activation=1 key=2
    window_opened key=16000 client=alice
    window_opened key=32000 client=alice
    ability_started key=1 client=alice
    data_awaited activation=1
    data_received activation=1 key=2 frame=2
    data_delivered activation=1
    source_stopped)"),
              IsEmpty());
}

TEST(TargetData, AValueMayComeBeforeItsActivationStarts) {
  EXPECT_THAT(fired(R"(server:
    data_received activation=1 key=2
    ability_started key=1 client=alice frame=2
    data_awaited activation=1
    data_delivered activation=1
    source_stopped)"),
              IsEmpty());
}

TEST(Cues, OneThatIsAddedAgainInTheSameFrameIsNotDropped) {
  EXPECT_THAT(fired(R"(alice:
    effect_applied handle=1 effect=shield origin=replicated cues=["glow"]
    cue_played cue=glow phase=removed origin=predicted
    cue_played cue=glow phase=added origin=replicated
    source_stopped)"),
              IsEmpty());
}

TEST(Cues, AnAddedOneIsADuplicateOnlyWhileThePredictedOneIsOn) {
  const std::string predicted = "alice:\n cue_played cue=glow phase=added origin=predicted key=1\n";
  const std::string replicated = "cue_played cue=glow phase=added origin=replicated key=1\n";
  EXPECT_THAT(fired(predicted + replicated), ElementsAre("duplicate-cue 1"));
  EXPECT_THAT(fired(predicted + "cue_played cue=glow phase=removed origin=predicted\n" + replicated),
              IsEmpty());
}

TEST(Effects, RemovingTheServersEffectCannotBePredicted) {
  EXPECT_THAT(fired("alice:\n effect_applied handle=1 effect=poison origin=replicated\n"
                    "effect_removed handle=1 cause=predicted"),
              ElementsAre("unpredictable-effect"));
}

TEST(Observations, EachAttributeAndTheTagsAreReportedOnce) {
  const std::string wrong = R"(state_observed attributes={"mana":1,"health":1,"unheard_of":1} tags=["a","a"]
  )";
  EXPECT_THAT(fired(R"(alice:
    attribute_changed attribute=mana base=100
    attribute_changed attribute=health base=100
    tags_changed added=["a","b"]
    state_observed attributes={"mana":100.01}
  )" + wrong + wrong),
              ElementsAre("state-mismatch", "state-mismatch", "state-mismatch"));
}

}  // namespace
}  // namespace hindsight::replay

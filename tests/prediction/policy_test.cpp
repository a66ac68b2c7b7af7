// Every net policy under every instancing policy.

#include <algorithm>
#include <tuple>

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class PolicyTable : public Duel, public testing::WithParamInterface<std::tuple<NetPolicy, Instancing>> {
 protected:
  void SetUp() override {
    const auto make = [this] { return std::make_unique<Probe>(objects, keeps_running()); };
    ability = begin_with(
        {.name = "cell", .policy = policy, .instancing = instancing, .run = keeps_running(), .make = make});
  }

  bool runs_on_client() const { return policy != NetPolicy::server_only; }
  bool runs_on_server() const { return policy != NetPolicy::local_only; }
  bool starts_on_client() const {
    return policy == NetPolicy::local_predicted || policy == NetPolicy::local_only;
  }

  std::vector<std::string> sides_in_order() const {
    if (policy == NetPolicy::local_predicted) return {"client", "server"};
    if (policy == NetPolicy::server_initiated) return {"server", "client"};
    return {runs_on_client() ? "client" : "server"};
  }

  void activate_on(Peer& peer) {
    peer.activate(hero, ability);
    settle();
  }

  std::size_t count(const char* what) const { return std::ranges::count(objects, what); }

  NetPolicy policy = std::get<0>(GetParam());
  Instancing instancing = std::get<1>(GetParam());
  AbilityId ability{};
};

TEST_P(PolicyTable, AskedOnTheClientItRunsOnItsSidesInOrder) {
  activate_on(client());
  EXPECT_EQ(log, sides_in_order());
  const bool confirmed = runs_on_client() && runs_on_server();
  EXPECT_EQ(alice().verdicts.size(), confirmed ? 1U : 0U);
}

TEST_P(PolicyTable, AskedOnTheServerItRunsOnTheSameSides) {
  activate_on(server());
  EXPECT_EQ(log, sides_in_order());
}

TEST_P(PolicyTable, ItHasTheKeyOfItsPolicy) {
  activate_on(client());
  const Key key = (runs_on_server() ? on_server : on_client)->key();
  EXPECT_EQ(key.number, runs_on_server() ? 1 : 0);
  EXPECT_EQ(key.server_initiated, !starts_on_client());
  if (runs_on_client()) {
    EXPECT_EQ(pack(on_client->key()), pack(key, alice().id));
  }
}

TEST_P(PolicyTable, TheServerHearsOfItUnlessItIsLocalOnly) {
  client().activate(hero, ability);
  EXPECT_EQ(take_from(alice()).size(), runs_on_server() ? 1U : 0U);
}

TEST_P(PolicyTable, PassingItToTheOtherSideNeedsLeave) {
  Peer& other = starts_on_client() ? static_cast<Peer&>(server()) : client();
  EXPECT_EQ(other.activate(hero, ability, Forwarding::forbidden).refusal, Refusal::wrong_side);
  settle();
  EXPECT_THAT(log, IsEmpty());
}

TEST_P(PolicyTable, TheServersOwnActorRunsItDirectlyWithAServerKey) {
  EXPECT_TRUE(server().activate(ogre, ability).value.server_initiated);
  settle();
  EXPECT_THAT(log, ElementsAre("server"));
}

TEST_P(PolicyTable, ActivationsOverlapUnlessItIsPerActor) {
  activate_on(client());
  activate_on(client());
  const std::size_t expected = instancing == Instancing::per_actor ? 1 : 2;
  EXPECT_EQ(client().running(hero), runs_on_client() ? expected : 0);
  EXPECT_EQ(server().running(hero), runs_on_server() ? expected : 0);
}

TEST_P(PolicyTable, ObjectsAreMadeForEachRunOrOnceOrNever) {
  for (int run = 0; run < 2; ++run) {
    activate_on(client());
    (runs_on_server() ? on_server : on_client)->end();
    settle();
  }
  const std::size_t sides = sides_in_order().size();
  ASSERT_EQ(log.size(), 2 * sides);
  const bool per_execution = instancing == Instancing::per_execution;
  EXPECT_EQ(count("made"), instancing == Instancing::non_instanced ? 0 : per_execution ? 2 * sides : sides);
  EXPECT_EQ(count("destroyed"), per_execution ? 2 * sides : 0);
}

TEST_P(PolicyTable, OnlyAnInstancedAbilityHasTasks) {
  activate_on(client());
  const Activation self = *(runs_on_client() ? on_client : on_server);
  const Refusal expected = instancing == Instancing::non_instanced ? Refusal::non_instanced : Refusal::none;
  EXPECT_EQ(self.wait_delay(1, {}).refusal, expected);
  EXPECT_EQ(self.wait_signal(Slot::confirm, {}).refusal, expected);
  EXPECT_EQ(self.sync({}).refusal, expected);
}

TEST_P(PolicyTable, AnEndOrCancelOnEitherSideEndsItOnBoth) {
  for (const bool on_the_server : {false, true}) {
    for (const bool cancelled : {false, true}) {
      if (on_the_server ? !runs_on_server() : !runs_on_client()) continue;
      activate_on(client());
      const Activation self = *(on_the_server ? on_server : on_client);
      cancelled ? self.cancel() : self.end();
      settle();
      EXPECT_EQ(client().running(hero) + server().running(hero), 0U);
      if (sides_in_order().size() == 1) continue;
      const auto ended = all<event::AbilityEnded>(on_the_server ? alice().source : server_source).back();
      EXPECT_TRUE(ended.remote);
      EXPECT_EQ(ended.cancelled, cancelled);
    }
  }
}

std::string cell_name(const testing::TestParamInfo<PolicyTable::ParamType>& cell) {
  return std::string(to_string(std::get<0>(cell.param))) + "_" +
         std::string(to_string(std::get<1>(cell.param)));
}

INSTANTIATE_TEST_SUITE_P(Cells, PolicyTable,
                         testing::Combine(testing::Values(NetPolicy::local_predicted, NetPolicy::local_only,
                                                          NetPolicy::server_initiated,
                                                          NetPolicy::server_only),
                                          testing::Values(Instancing::per_execution, Instancing::per_actor,
                                                          Instancing::non_instanced)),
                         cell_name);

}  // namespace
}  // namespace hindsight::prediction

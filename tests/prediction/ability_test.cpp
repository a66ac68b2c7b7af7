#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class Checks : public Duel {
 protected:
  // Refused on the client, where nothing is sent; and by the server, if a client sends it anyway.
  void expect_refused(AbilityId ability, Refusal reason) {
    settle();
    EXPECT_EQ(client().activate(hero, ability).refusal, reason);
    EXPECT_THAT(take_from(alice()), IsEmpty());
    forge({.kind = CallKind::request, .actor = hero, .ability = ability, .key = pack({100})});
    EXPECT_EQ(all<event::ActivationRefused>(server_source).at(0).reason.text(), to_string(reason));
  }
};

TEST_F(Checks, Cooldown) {
  Ability ability = dash();
  ability.cooldown = rules.effect({.name = "cooldown", .duration = 1});
  const AbilityId id = begin_with(ability);
  client().activate(hero, id);
  EXPECT_EQ(client().can_activate(hero, id), Refusal::cooldown) << "it is predicted";
  expect_refused(id, Refusal::cooldown);
  pass(1);
  deliver_state(alice());
  EXPECT_EQ(client().can_activate(hero, id), Refusal::none);
}

TEST_F(Checks, Cost) {
  const AbilityId id = begin_with(dash());
  server().set_base(hero, mana, 10);
  EXPECT_EQ(server().can_activate(hero, id), Refusal::none);
  server().set_base(hero, mana, 9.5);
  expect_refused(id, Refusal::cost);
}

TEST_F(Checks, ABlockingTagAlsoMatchesThoseBelowIt) {
  const AbilityId id = begin_with({.name = "cast", .blocked_by = {rules.tag("state")}});
  server().set_tag(hero, stunned, true);
  expect_refused(id, Refusal::blocked);
}

TEST_F(Checks, RequiredTag) {
  expect_refused(begin_with({.name = "wake", .required = {stunned}}), Refusal::missing_tag);
}

TEST_F(Checks, TheAbilitysOwn) {
  const auto is_fast = [&](const Peer& peer, ActorId actor) { return peer.value(actor, speed) > 10; };
  expect_refused(begin_with({.name = "ram", .can_activate = is_fast}), Refusal::ability_check);
}

TEST_F(Checks, AlreadyActive) {
  const AbilityId id = begin_with({.name = "channel"});
  client().activate(hero, id);
  expect_refused(id, Refusal::already_active);
}

TEST_F(Checks, NotGranted) {
  const AbilityId id = begin_with(dash());
  server().revoke(hero, id);
  expect_refused(id, Refusal::not_granted);
}

TEST_F(Checks, ActorIsGone) {
  const AbilityId id = begin_with(dash());
  server().despawn(hero);
  expect_refused(id, Refusal::unknown_actor);
}

TEST_F(Checks, ActorIsNotThisClients) {
  const AbilityId id = begin_with(dash());
  hero = server().spawn("bobs_hero", join("bob").id);
  server().grant(hero, id);
  expect_refused(id, Refusal::not_controlled);
}

TEST_F(Checks, TooManyActivations) {
  const AbilityId id = begin_with({.name = "mine", .instancing = Instancing::per_execution});
  for (std::size_t i = 0; i < kMaxActivations; ++i) client().activate(hero, id);
  settle();
  EXPECT_EQ(client().activate(hero, id).refusal, Refusal::too_many);
  forge({.kind = CallKind::request, .actor = hero, .ability = id, .key = pack({1000})});
  EXPECT_EQ(server().running(hero), kMaxActivations);
}

using Abilities = Duel;

TEST_F(Abilities, AConfirmedCostIsPaidOnce) {
  const AbilityId id = begin_with(dash());
  client().activate(hero, id);
  EXPECT_EQ(client().value(hero, mana), 90);
  settle();
  EXPECT_EQ(client().value(hero, mana), 90);
  EXPECT_EQ(server().value(hero, mana), 90);
  EXPECT_TRUE(server().is_up_to_date(alice().id));
}

TEST_F(Abilities, RejectionUndoesAndThenEndsIt) {
  const AbilityId id =
      begin_with({.name = "cast", .cost = cost, .blocked_by = {stunned}, .run = [&](Activation self) {
                    self.commit();
                    self.predict(swing, [&, self] { log.emplace_back(self.is_active() ? "undo" : "late"); });
                  }});
  server().set_tag(hero, stunned, true);
  client().activate(hero, id);
  send_to_server(alice());
  deliver_messages(alice());
  EXPECT_THAT(log, ElementsAre("undo"));
  EXPECT_EQ(client().value(hero, mana), 100);
  EXPECT_EQ(client().running(hero), 0U);
  EXPECT_EQ(alice().verdicts.at(0).reason, Refusal::blocked);
}

TEST_F(Abilities, ARefusalNamesTheAbilityThatWasInTheWay) {
  const EffectId daze = rules.effect({.name = "daze", .duration = 1, .tags = {stunned}});
  const AbilityId roar =
      rules.ability({.name = "roar", .policy = NetPolicy::server_initiated, .run = [&](Activation self) {
                       self.apply(daze);
                     }});
  const AbilityId id = begin_with(dash());
  client().activate(hero, roar);
  client().activate(hero, id);
  settle();
  EXPECT_EQ(all<event::ActivationRefused>(server_source).at(0).blocked_by.text(), "roar");
}

TEST_F(Abilities, ARequestThatWasNotPredictedIsRejectedWithNoKey) {
  const AbilityId id =
      begin_with({.name = "roar", .policy = NetPolicy::server_initiated, .blocked_by = {stunned}});
  server().set_tag(hero, stunned, true);
  client().activate(hero, id);
  settle();
  EXPECT_FALSE(alice().verdicts.at(0).key);
  EXPECT_EQ(alice().verdicts.at(0).reason, Refusal::blocked);
}

TEST_F(Abilities, AServerThatCannotPayConfirmsAndThenCancels) {
  const AbilityId id = begin_with({.name = "greedy", .cost = cost, .run = [&](Activation self) {
                                     self.apply(cost);
                                     self.commit();
                                   }});
  server().set_base(hero, mana, 15);
  client().activate(hero, id);
  settle();
  EXPECT_EQ(alice().verdicts.at(0).reason, Refusal::none);
  EXPECT_TRUE(all<event::AbilityEnded>(alice().source).at(0).cancelled);
  EXPECT_EQ(client().value(hero, mana), 5);
}

TEST_F(Abilities, RevokingCancelsItOnBothSidesUntilItIsGrantedAgain) {
  const AbilityId id = begin_with({.name = "channel"});
  client().activate(hero, id);
  settle();
  server().revoke(hero, id);
  settle();
  EXPECT_EQ(client().running(hero) + server().running(hero), 0U);
  server().grant(hero, id);
  settle();
  EXPECT_TRUE(client().activate(hero, id));
}

class Destruction : public Duel, public testing::WithParamInterface<Instancing> {
 protected:
  void expect_deferred(const Step& self_destruct) {
    const Step run = [&](Activation self) {
      self_destruct(self);
      EXPECT_FALSE(self.is_active());
      EXPECT_EQ(self.apply(cost).refusal, Refusal::ended);
      objects.emplace_back("returned");
    };
    const auto make = [&] { return std::make_unique<Probe>(objects, run); };
    const AbilityId id = begin_with({.name = "doomed", .instancing = GetParam(), .make = make});
    server().activate(ogre, id);
    EXPECT_THAT(objects, ElementsAre("made", "returned", "destroyed"));
  }
};

TEST_P(Destruction, WaitsForAnAbilityThatRevokesItself) {
  expect_deferred([](Activation self) { self.server()->revoke(self.actor(), self.ability()); });
}

TEST_P(Destruction, WaitsForAnAbilityThatDespawnsItsActor) {
  expect_deferred([](Activation self) { self.server()->despawn(self.actor()); });
}

INSTANTIATE_TEST_SUITE_P(Instanced, Destruction,
                         testing::Values(Instancing::per_execution, Instancing::per_actor));

TEST_F(Abilities, OneThatItsOwnCheckRevokesDoesNotStart) {
  const auto revoke = [&](const Peer&, ActorId actor) {
    return server().revoke(actor, AbilityId{1}) == Refusal::none;
  };
  const AbilityId id = begin_with({.name = "fickle", .can_activate = revoke});
  EXPECT_EQ(server().activate(ogre, id).refusal, Refusal::not_granted);
}

TEST_F(Abilities, ADisconnectCancelsOnTheServerOnlyWhatTheClientTookPartIn) {
  const AbilityId aura = rules.ability({.name = "aura", .policy = NetPolicy::server_only});
  const AbilityId channel = begin_with({.name = "channel"});
  client().activate(hero, aura);
  client().activate(hero, channel);
  settle();
  server().disconnect(alice().id);
  EXPECT_EQ(server().running(hero, channel), 0U);
  EXPECT_EQ(server().running(hero, aura), 1U);
  EXPECT_EQ(server().activate(hero, channel).refusal, Refusal::wrong_side);
}

TEST_F(Abilities, AClientThatReconnectsGetsItsHeroBack) {
  const AbilityId id = begin_with(dash());
  client().activate(hero, id);
  send_to_server(alice());
  alice().messages.clear();
  alice().updates.clear();
  client().disconnect();
  client().reconnect();
  EXPECT_EQ(server().connect("alice"), alice().id);
  settle();
  EXPECT_TRUE(client().activate(hero, id));
  settle();
  EXPECT_EQ(client().value(hero, mana), 80);
}

class Batching : public Duel {
 protected:
  void SetUp() override {
    client_hooks.cursor = [](ActorId) { return Hit{}; };
    other = rules.ability({.name = "other"});
    shot = begin_with({.name = "shot", .run = [this](Activation self) {
                         self.target_under_cursor([this](Activation aimed, const SlotValue&) {
                           aimed.apply(cost);
                           aimed.end();
                         });
                       }});
  }

  std::vector<std::size_t> message_sizes() {
    std::vector<std::size_t> sizes;
    for (const Packet& packet : take_from(alice())) sizes.push_back(std::get<Message>(packet).calls.size());
    return sizes;
  }

  AbilityId other{};
  AbilityId shot{};
};

TEST_F(Batching, RequestDataAndEndLeaveAsOneMessageWhenTheScopeCloses) {
  client().activate(hero, shot);
  EXPECT_THAT(message_sizes(), ElementsAre(1, 1, 1));
  {
    const Batch batch(client());
    client().activate(hero, shot);
    EXPECT_THAT(message_sizes(), IsEmpty());
  }
  EXPECT_THAT(message_sizes(), ElementsAre(3));
}

TEST_F(Batching, AnyOtherMessageSendsTheBatchFirst) {
  client().activate(hero, other);
  const Batch batch(client());
  client().activate(hero, shot);
  client().cancel(hero, other);
  EXPECT_THAT(message_sizes(), ElementsAre(1, 3, 1));
}

TEST_F(Batching, EveryKeyInABatchIsAcknowledged) {
  {
    const Batch batch(client());
    client().activate(hero, shot);
  }
  EXPECT_EQ(client().pending_keys(), 2U);
  settle();
  EXPECT_EQ(client().pending_keys(), 0U);
  EXPECT_EQ(client().value(hero, mana), 90);
}

}  // namespace
}  // namespace hindsight::prediction

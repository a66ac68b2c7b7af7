// Target data, the server's cache of it, and tasks.

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

constexpr Hit kOnOgre{.point = {1, 2, 3.5}, .normal = {0, 1, 0}, .actor = ActorId{2}};

// An ability that does nothing is running on both sides, for a test to act through.
class Tasks : public Duel {
 protected:
  void SetUp() override {
    client_hooks.cursor = server_settings.hooks.cursor = [this](ActorId) { return cursor; };
    ability = begin_with({.name = "cast", .instancing = Instancing::per_execution, .run = keeps_running()});
    restart();
  }

  void restart() {
    client().activate(hero, ability);
    settle();
    log.clear();
  }

  void send(Slot slot, SlotValue value = {}) {
    EXPECT_EQ(on_client->send(slot, std::move(value), {}), Refusal::none);
    settle();
  }

  Listener keeps_value() {
    return [this](Activation, const SlotValue& value) { values.push_back(value); };
  }

  TargetKindId cone = rules.target_kind({"cone", [](std::string_view bytes) { return bytes.size() == 2; }});
  EffectId spark = rules.effect({.name = "spark", .cues = {rules.cue("spark")}});
  std::optional<Hit> cursor = kOnOgre;
  AbilityId ability{};
  std::vector<SlotValue> values;
};

TEST_F(Tasks, TheHitUnderTheCursorReachesBothSidesUnderANewKey) {
  on_server->target_under_cursor(keeps_value());
  on_client->target_under_cursor(keeps_value());
  EXPECT_EQ(values.size(), 1U) << "the client does not wait";
  settle();
  ASSERT_EQ(values.size(), 2U);
  for (const SlotValue& value : values) {
    EXPECT_EQ(value.targets, TargetData{kOnOgre});
    EXPECT_EQ(value.key.number, 2);
  }
  EXPECT_EQ(all<event::DataReceived>(server_source).at(0).payload,
            R"({"targets":[{"point":[1,2,3.5],"normal":[0,1,0],"actor":2}]})");
}

TEST_F(Tasks, TheServersOwnActorPicksDirectly) {
  server().activate(ogre, ability);
  on_server->target_under_cursor(keeps_value());
  EXPECT_EQ(values.at(0).targets, TargetData{kOnOgre});
}

TEST_F(Tasks, EveryRegisteredKindAndTheTagArrive) {
  const TargetData targets{kOnOgre, Location{{4, 5, 6}}, ActorList{{hero, ogre}},
                           CustomTarget{cone, {'\0', '\xff'}}};
  send(Slot::target, {.targets = targets, .tag = stunned});
  EXPECT_EQ(on_server->stored(Slot::target)->targets, targets);
  EXPECT_EQ(on_server->stored(Slot::target)->tag, stunned);
}

TEST_F(Tasks, AKindThatIsNotRegisteredIsAnErrorAtTheReceiver) {
  Call call{
      .kind = CallKind::data, .actor = hero, .ability = ability, .key = pack({2}), .activation = pack({1})};
  call.value.targets = {CustomTarget{TargetKindId{9}}};
  EXPECT_EQ(on_client->send(Slot::target, call.value, {}), Refusal::bad_value);
  EXPECT_EQ(forge(call), Drop::unknown_target_kind);
  call.key = pack({3});
  call.value.targets = {CustomTarget{cone, "too long"}};
  EXPECT_EQ(forge(call), Drop::malformed);
  EXPECT_EQ(on_server->stored(Slot::target), nullptr);
  collect(alice());
  EXPECT_THAT(std::get<StateUpdate>(alice().updates.at(0)).acknowledged, ElementsAre(2, 3));
}

TEST_F(Tasks, DataThatCameEarlyIsAcknowledgedAtOnceAndDeliveredLater) {
  const Listener strike = [this](Activation self, const SlotValue&) { self.apply(spark); };
  on_client->target_under_cursor(strike);
  settle();
  EXPECT_EQ(client().pending_keys(), 0U);
  EXPECT_EQ(alice().verdicts.size(), 1U) << "its key gets no verdict";
  on_server->target_under_cursor(strike);
  settle();
  EXPECT_EQ(all<event::EffectApplied>(server_source).at(0).key, 2);
  EXPECT_THAT(alice().cues, ElementsAre("spark executed"));
}

TEST_F(Tasks, DeliveryLeavesTheSlotUntilItIsConsumed) {
  on_server->listen(Slot::target, hears("heard"));
  send(Slot::target);
  EXPECT_THAT(log, ElementsAre("heard"));
  EXPECT_NE(on_server->stored(Slot::target), nullptr);
  on_server->consume(Slot::target);
  EXPECT_FALSE(on_server->deliver_stored(on_server->listen(Slot::target, hears("again")).value));
}

TEST_F(Tasks, ABuiltInTaskConsumesSoTheNextOneWaits) {
  on_server->target_under_cursor(
      [this](Activation self, const SlotValue&) { self.target_under_cursor(hears("second")); });
  send(Slot::target);
  EXPECT_THAT(log, IsEmpty());
  send(Slot::target);
  EXPECT_THAT(log, ElementsAre("second"));
}

TEST_F(Tasks, EveryListenerGetsTheValueThoughTheFirstConsumesIt) {
  on_server->wait_signal(Slot::confirm, keeps_value());
  on_server->wait_signal(Slot::confirm, keeps_value());
  send(Slot::confirm, {.vector = {7, 8, 9}});
  EXPECT_EQ(values.at(1).vector, (Vec3{7, 8, 9}));
}

TEST_F(Tasks, CancelledTargetingCancelsTheAbilityOnBothSides) {
  cursor.reset();
  on_server->target_under_cursor(hears("server"));
  on_client->target_under_cursor(hears("client"));
  settle();
  EXPECT_THAT(log, IsEmpty());
  EXPECT_FALSE(on_client->is_active() || on_server->is_active());
}

TEST_F(Tasks, AnAbilityMayHandleCancelledTargetingItself) {
  cursor.reset();
  on_server->target_under_cursor({}, {.otherwise = keeps_running()});
  on_client->target_under_cursor({}, {.otherwise = keeps_running()});
  settle();
  EXPECT_THAT(log, ElementsAre("client", "server"));
  EXPECT_TRUE(on_client->is_active() && on_server->is_active());
}

TEST_F(Tasks, ResetEmptiesTheSlotsWithOrWithoutTheirListeners) {
  send(Slot::target);
  on_server->listen(Slot::confirm, hears("kept"));
  on_server->reset(Listeners::keep);
  EXPECT_EQ(on_server->stored(Slot::target), nullptr);
  send(Slot::confirm);
  on_server->listen(Slot::cancel, hears("dropped"));
  on_server->reset(Listeners::drop);
  send(Slot::cancel);
  EXPECT_THAT(log, ElementsAre("kept"));
}

TEST_F(Tasks, ARecycledEntryHoldsNothingOfTheLastActivation) {
  send(Slot::target);
  on_server->listen(Slot::confirm, hears("old"));
  const Activation old = *on_server;
  old.end();
  restart();
  EXPECT_EQ(on_server->stored(Slot::target), nullptr);
  send(Slot::confirm);
  EXPECT_THAT(log, IsEmpty());
  old.cancel();
  EXPECT_TRUE(on_server->is_active()) << "an old handle does not reach the new activation";
}

TEST_F(Tasks, AListenerMayEndItsAbilityAndStartAnother) {
  on_server->target_under_cursor([this](Activation self, const SlotValue& value) {
    self.end();
    server().activate(ogre, ability);
    EXPECT_EQ(value.targets, TargetData{kOnOgre});
  });
  on_server->target_under_cursor(hears("second listener"));
  send(Slot::target, {.targets = {kOnOgre}});
  EXPECT_THAT(log, ElementsAre("server"));
  EXPECT_EQ(all<event::DataAbandoned>(server_source).size(), 1U);
}

TEST_F(Tasks, DataForAnActivationThatHasEndedIsDroppedAndItsKeyAcknowledged) {
  on_server->end();
  send(Slot::target);
  EXPECT_THAT(all<event::DataReceived>(server_source), IsEmpty());
  EXPECT_EQ(client().pending_keys(), 0U);
}

TEST_F(Tasks, AClientCannotStallTheServerForEver) {
  on_server->target_under_cursor(hears("heard"));
  on_server->sync({}, {.timeout = 1, .otherwise = keeps_running()});
  pass(4.9);
  EXPECT_THAT(log, ElementsAre("server"));
  EXPECT_TRUE(on_server->is_active());
  pass(0.2);
  settle();
  EXPECT_FALSE(on_client->is_active() || on_server->is_active());
}

TEST_F(Tasks, EachGenericSignalCarriesAVector) {
  for (const Slot slot :
       {Slot::confirm, Slot::cancel, Slot::input_pressed, Slot::input_released, Slot::sync}) {
    values.clear();
    on_client->wait_signal(slot, keeps_value());
    on_server->wait_signal(slot, keeps_value());
    EXPECT_TRUE(client().signal(hero, ability, slot, {1, 2, 3}));
    settle();
    ASSERT_EQ(values.size(), 2U);
    EXPECT_EQ(values[1].vector, (Vec3{1, 2, 3}));
    EXPECT_EQ(all<event::DataSent>(alice().source).back().slot.text(), to_string(slot));
  }
}

TEST_F(Tasks, InputReleaseWaitsForThePlayerAndPredictsInItsOwnWindow) {
  EXPECT_FALSE(client().signal(hero, ability, Slot::input_released)) << "nothing waits yet";
  const Listener pay = [this](Activation self, const SlotValue&) { self.apply(cost); };
  on_client->wait_input_release(pay);
  on_server->wait_input_release(pay, {.timeout = 60});
  pass(30);
  client().signal(hero, ability, Slot::input_released);
  EXPECT_EQ(client().value(hero, mana), 90);
  settle();
  EXPECT_EQ(client().base(hero, mana), 90);
}

TEST_F(Tasks, ADelayRunsOutsideAnyWindowAndSyncOpensOne) {
  const Step step = [this](Activation self) {
    EXPECT_FALSE(self.peer().key_in_scope());
    self.sync([this](Activation synced) { synced.apply(cost); });
  };
  on_client->wait_delay(1, step);
  on_server->wait_delay(1, step);
  pass(0.9);
  EXPECT_EQ(client().value(hero, mana), 100);
  pass(0.1);
  EXPECT_EQ(client().value(hero, mana), 90);
  EXPECT_EQ(server().value(hero, mana), 100) << "the server waits for the client";
  settle();
  EXPECT_EQ(server().value(hero, mana), 90);
}

TEST_F(Tasks, DelaysFireSoonestFirstAndOneStartedByAnotherWaitsForTheNextFrame) {
  on_client->wait_delay(0.2, [this](Activation self) {
    log.emplace_back("later");
    self.wait_delay(0, keeps_running());
  });
  on_client->wait_delay(0.1, [this](Activation) { log.emplace_back("sooner"); });
  pass(1);
  EXPECT_THAT(log, ElementsAre("sooner", "later"));
  pass(0);
  EXPECT_THAT(log, ElementsAre("sooner", "later", "client"));
}

TEST_F(Tasks, OneThatIsStoppedOrWhoseAbilityEndedNeverFires) {
  on_client->stop(on_client->wait_delay(1, keeps_running()).value);
  on_server->wait_delay(1, keeps_running());
  on_server->end();
  pass(2);
  EXPECT_THAT(log, IsEmpty());
}

}  // namespace
}  // namespace hindsight::prediction

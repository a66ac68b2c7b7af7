#include <random>
#include <set>

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class Replication : public Duel {
 protected:
  static std::size_t encoded_size(const Packet& packet) {
    std::string bytes;
    encode(packet, bytes);
    return bytes.size();
  }

  const ActorState& next_state() {
    collect(alice());
    return std::get<StateUpdate>(alice().updates.back()).actors.at(0);
  }

  void begin_hiding() {
    server_settings.hooks.can_see = [this](ClientId, ActorId actor) { return !hidden.contains(actor); };
    begin();
  }

  EffectId buff = rules.effect(
      {.name = "buff", .duration = 5, .modifiers = {{speed, Op::add, 1}}, .cues = {rules.cue("glow")}});
  EffectId hit =
      rules.effect({.name = "hit", .modifiers = {{mana, Op::add, -1}}, .cues = {rules.cue("impact")}});
  std::set<ActorId> hidden;
};

TEST_F(Replication, SendsOnlyWhatChanged) {
  begin();
  server().apply(buff, hero);
  settle();
  server().apply(cost, hero);
  EXPECT_THAT(next_state().bases, ElementsAre(90));
  EXPECT_THAT(next_state().effects, IsEmpty());
  settle();
  server().apply(buff, hero);
  EXPECT_THAT(next_state().bases, IsEmpty());
  EXPECT_EQ(next_state().effects.size(), 1U);
  settle();
  EXPECT_EQ(client().value(hero, speed), 12);
}

TEST_F(Replication, AChangeAfterALostOneBringsThatAlong) {
  begin();
  server().set_tag(hero, stunned, true);
  collect(alice());
  alice().updates.clear();
  server().apply(cost, hero);
  deliver_state(alice());
  EXPECT_TRUE(client().has_tag(hero, stunned));
}

TEST_F(Replication, OneLostAcknowledgementDoesNotCountACostTwice) {
  const AbilityId id = begin_with(dash());
  server().set_base(hero, mana, 20);
  settle();
  client().activate(hero, id);
  send_to_server(alice());
  alice().updates.clear();
  server().apply(buff, hero);
  deliver_state(alice());
  EXPECT_EQ(client().pending_keys(), 1U);
  EXPECT_EQ(client().value(hero, mana), 10);
  EXPECT_TRUE(client().activate(hero, id));
  pass(0.25);
  settle();
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Replication, NoPacketIsOverTheSizeAndAllStateArrivesThoughSomeAreLost) {
  for (int i = 0; i < 100; ++i) rules.attribute({.name = "filler" + std::to_string(i), .initial = i + 0.5});
  server_settings.max_packet_bytes = client_packet_bytes = 400;
  begin();
  std::mt19937 random(1);
  for (int frame = 0; frame < 300 || !server().is_up_to_date(alice().id); ++frame) {
    ASSERT_LT(frame, 1000);
    if (frame < 40) server().spawn("minion" + std::to_string(frame));
    for (int i = 0; frame < 300 && i < 20; ++i) {
      const std::vector<ActorId> actors = server().actors();
      server().apply(random() % 4 == 0 ? buff : hit, actors[random() % actors.size()],
                     {.magnitude = 0.01, .instigator = hero, .place = Vec3{}});
    }
    for (int i = 0; frame % 100 == 50 && i < 500; ++i) const Window window = client().open_window();
    pass(0.05);
    deliver_messages(alice());
    for (const Packet& packet : std::exchange(alice().updates, {})) {
      ASSERT_LE(encoded_size(packet), 400U);
      if (random() % 10 == 0) continue;
      ASSERT_EQ(client().receive(packet), Drop::none);
    }
    for (const Packet& packet : take_from(alice())) {
      ASSERT_LE(encoded_size(packet), 400U);
      if (is_reliable(packet) || random() % 10 != 0) server().receive(alice().id, packet);
    }
  }
  EXPECT_EQ(client().pending_keys(), 0U);
  for (const ActorId actor : server().actors()) {
    EXPECT_EQ(client().value(actor, mana), server().value(actor, mana));
    EXPECT_EQ(client().effects(actor).size(), server().effects(actor).size());
  }
}

TEST_F(Replication, AKeyWaitsForStateThatDoesNotFitItsPacket) {
  server_settings.max_packet_bytes = 256;
  const AbilityId blast = begin_with(instant("blast", [this](Activation self) {
    for (const ActorId actor : self.peer().actors()) self.apply(cost, actor);
  }));
  for (int i = 0; i < 30; ++i) server().spawn("minion" + std::to_string(i));
  settle();
  client().activate(hero, blast);
  send_to_server(alice());
  ASSERT_GT(alice().updates.size(), 1U);
  alice().updates.pop_back();
  for (int round = 0; round < 4; ++round) {
    deliver_state(alice());
    for (const ActorId actor : client().actors()) ASSERT_EQ(client().value(actor, mana), 90);
    pass(0.25);
    send_to_server(alice());
  }
  settle();
  EXPECT_EQ(client().pending_keys(), 0U);
}

TEST_F(Replication, AClientHearsNothingOfAnActorThatItMayNotSee) {
  begin_hiding();
  const ActorId spy = server().spawn("spy");
  hidden = {spy, hero};
  server().apply(hit, spy);
  collect(alice());
  EXPECT_THAT(alice().messages, IsEmpty());
  EXPECT_THAT(alice().updates, IsEmpty());
  hidden.clear();
  settle();
  EXPECT_THAT(client().actors(), ElementsAre(hero, ogre, spy));
  EXPECT_EQ(client().value(spy, mana), 99);
  EXPECT_THAT(alice().cues, IsEmpty());
}

TEST_F(Replication, AnActorThatIsHiddenAndShownArrivesWholeThoughItsStateOvertakesBoth) {
  begin_hiding();
  server().apply(buff, ogre);
  deliver_state(alice());
  const std::vector<Packet> late_receipts = take_from(alice());
  hidden = {ogre};
  collect(alice());
  hidden.clear();
  deliver_state(alice());
  for (const Packet& packet : late_receipts) server().receive(alice().id, packet);
  send_to_server(alice());
  deliver_messages(alice());
  EXPECT_THAT(client().actors(), ElementsAre(hero));
  pass(0.25);
  settle();
  EXPECT_EQ(client().value(ogre, speed), 11);
  EXPECT_THAT(alice().cues, ElementsAre("glow added", "glow removed", "glow added"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Replication, StateThatOvertakesItsSpawnIsSoonSentAgain) {
  begin();
  const ActorId late = server().spawn("late");
  deliver_state(alice());
  deliver_messages(alice());
  pass(0.06);
  deliver_state(alice());
  EXPECT_EQ(client().value(late, mana), 100);
}

TEST_F(Replication, AClientWithoutTheExtensionsIsSentAShownActorWhateverItsReceiptSays) {
  begin_hiding();
  hidden = {ogre};
  collect(alice());
  hidden.clear();
  server().receive(alice().id, Receipt{{{ogre, next_state().version}}});
  alice().updates.clear();
  pass(0.25);
  EXPECT_EQ(next_state().actor, ogre);
}

TEST_F(Replication, ASerialiserThatLeavesOutTheExtensionsGetsWholeStates) {
  begin();
  server().receive(alice().id, Receipt{});
  server().apply(cost, hero);
  EXPECT_THAT(next_state().bases, ElementsAre(90, 10));
  EXPECT_FALSE(next_state().delta || std::get<StateUpdate>(alice().updates.back()).compact);
}

}  // namespace
}  // namespace hindsight::prediction

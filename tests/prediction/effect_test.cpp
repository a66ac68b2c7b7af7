#include <limits>

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class Effects : public Duel {
 protected:
  EffectId on_speed(const std::string& name, Op op, double value, double duration = kForever) {
    return rules.effect({.name = name, .duration = duration, .modifiers = {{speed, op, value}}});
  }

  AbilityId begin_applying(EffectId effect) {
    return begin_with(instant("cast", [effect](Activation self) { self.apply(effect); }));
  }

  EffectId shield = rules.effect({.name = "shield",
                                  .duration = 3,
                                  .modifiers = {{speed, Op::add, 5}},
                                  .tags = {rules.tag("state.shielded")},
                                  .cues = {rules.cue("glow")}});
  EffectId flash = rules.effect({.name = "flash", .cues = {rules.cue("muzzle")}});
};

TEST_F(Effects, AnInstantOneChangesTheBaseOneModifierAfterAnother) {
  const EffectId mix = rules.effect(
      {.name = "mix",
       .modifiers = {
           {speed, Op::add, 2}, {speed, Op::multiply, 3}, {speed, Op::divide, 4}, {speed, Op::divide, 0}}});
  begin();
  server().apply(mix, hero);
  EXPECT_EQ(server().base(hero, speed), 9);
  EXPECT_TRUE(server().effects(hero).empty());
}

TEST_F(Effects, ATimedOneExpiresAndAnInfiniteOneStaysUntilRemoved) {
  const EffectId timed = on_speed("timed", Op::add, 1, 2);
  const EffectId infinite = on_speed("infinite", Op::add, 20);
  begin();
  server().apply(timed, hero);
  const Handle handle = server().apply(infinite, hero).value;
  pass(1.5);
  EXPECT_EQ(server().value(hero, speed), 31);
  pass(0.5);
  EXPECT_EQ(server().value(hero, speed), 30);
  EXPECT_EQ(server().remove(hero, handle), Refusal::none);
  EXPECT_EQ(server().value(hero, speed), 10);
  EXPECT_EQ(server().remove(hero, handle), Refusal::not_defined);
}

TEST_F(Effects, APeriodicOneChangesTheBaseAtEachTickAndNotBetween) {
  const EffectId drain =
      rules.effect({.name = "drain", .duration = 0.9, .period = 0.3, .modifiers = {{mana, Op::add, -5}}});
  begin();
  server().apply(drain, hero);
  settle();
  EXPECT_EQ(client().value(hero, mana), 100);
  pass(0.3);
  EXPECT_EQ(server().base(hero, mana), 95);
  pass(10);
  settle();
  EXPECT_EQ(client().value(hero, mana), 85);
  EXPECT_TRUE(client().effects(hero).empty());
}

TEST_F(Effects, ModifiersOfOneKindAreSummed) {
  const std::vector effects{on_speed("a", Op::add, 2), on_speed("b", Op::multiply, 1.5),
                            on_speed("c", Op::multiply, 2.5), on_speed("d", Op::divide, 2),
                            on_speed("e", Op::divide, 3)};
  begin();
  for (const EffectId effect : effects) server().apply(effect, hero);
  EXPECT_EQ(server().value(hero, speed), (10 + 2) * 3.0 / 4);
}

TEST_F(Effects, TheServersOldestOverrideWinsEvenOverAnEarlierPrediction) {
  const EffectId warp = on_speed("warp", Op::override, 900);
  const EffectId root = on_speed("root", Op::override, 0);
  const AbilityId id = begin_applying(warp);
  client().activate(hero, id);
  server().apply(root, hero);
  deliver_state(alice());
  EXPECT_EQ(client().value(hero, speed), 0);
  settle();
  EXPECT_EQ(client().value(hero, speed), 0);
}

TEST_F(Effects, LimitsClampAndMagnitudeScales) {
  begin();
  server().apply(cost, hero, 2.5);
  EXPECT_EQ(server().base(hero, mana), 75);
  server().apply(cost, hero, -100);
  EXPECT_EQ(server().base(hero, mana), 100);
  EXPECT_EQ(server().apply(cost, hero, std::numeric_limits<double>::max()).refusal, Refusal::bad_value);
  EXPECT_EQ(server().apply(EffectId{999}, hero).refusal, Refusal::not_defined);
}

TEST_F(Effects, ATagMatchesItsParentsButNotItsChildrenOrSiblings) {
  const TagId state = rules.tag("state");
  const TagId below = rules.tag("state.stunned.briefly");
  const TagId sibling = rules.tag("state.stun");
  begin();
  server().set_tag(hero, stunned, true);
  settle();
  EXPECT_TRUE(client().has_tag(hero, state));
  EXPECT_FALSE(client().has_tag(hero, below) || client().has_tag(hero, sibling));
  server().set_tag(hero, stunned, false);
  settle();
  EXPECT_FALSE(client().has_tag(hero, state));
}

TEST_F(Effects, APredictedInstantOneIsKeptAsInfiniteAndLeavesTheBase) {
  const AbilityId id = begin_applying(cost);
  client().activate(hero, id);
  pass(100);
  EXPECT_EQ(client().base(hero, mana), 100);
  EXPECT_EQ(client().value(hero, mana), 90);
  settle();
  EXPECT_EQ(client().base(hero, mana), 90);
  EXPECT_TRUE(client().effects(hero).empty());
}

TEST_F(Effects, TheServersCopyReplacesThePredictionAndItsCueStaysOn) {
  const AbilityId id = begin_applying(shield);
  client().activate(hero, id);
  EXPECT_TRUE(client().has_tag(hero, rules.find(shield)->tags[0]));
  send_to_server(alice());
  std::get<StateUpdate>(alice().updates.at(0)).acknowledged.clear();
  deliver_state(alice());
  EXPECT_EQ(client().value(hero, speed), 15);
  EXPECT_EQ(client().pending_keys(), 1U);
  pass(1);
  settle();
  EXPECT_EQ(client().value(hero, speed), 15);
  EXPECT_THAT(alice().cues, ElementsAre("glow added"));
  pass(2);
  settle();
  EXPECT_THAT(alice().cues, ElementsAre("glow added", "glow removed"));
}

TEST_F(Effects, AKeyThatIsSentAgainBringsItsStateAlong) {
  const AbilityId id = begin_applying(shield);
  client().activate(hero, id);
  send_to_server(alice());
  pass(0.2);
  server().apply(cost, hero);
  collect(alice());
  alice().updates.clear();
  pass(0.1);
  deliver_state(alice());
  EXPECT_EQ(client().effects(hero)[0].origin, Origin::replicated);
  EXPECT_THAT(alice().cues, ElementsAre("glow added"));
}

TEST_F(Effects, ARejectionTakesThePredictedCueOff) {
  const AbilityId id = begin_applying(shield);
  server().set_tag(hero, stunned, true);
  client().activate(hero, id);
  settle();
  EXPECT_THAT(alice().cues, ElementsAre("glow added", "glow removed"));
}

TEST_F(Effects, AnExecutedCuePlaysOnceForTheOwnerAndOnceForEveryoneElse) {
  const AbilityId id = begin_applying(flash);
  Player& bob = join("bob");
  settle();
  client().activate(hero, id);
  send_to_server(alice());
  collect(bob);
  pass(1);  // So that it is all sent twice.
  settle();
  EXPECT_THAT(alice().cues, ElementsAre("muzzle executed"));
  EXPECT_THAT(bob.cues, ElementsAre("muzzle executed"));
}

TEST_F(Effects, AnotherClientGetsTheEffectWithNoKey) {
  const AbilityId id = begin_applying(shield);
  Player& bob = join("bob");
  client().activate(hero, id);
  settle();
  EXPECT_EQ(client().effects(hero)[0].key.number, 1);
  EXPECT_FALSE(bob.client.effects(hero)[0].key);
  EXPECT_EQ(bob.client.value(hero, speed), 15);
}

TEST_F(Effects, AClientThatJoinsLateGetsWhatLastsButNoOldCues) {
  begin();
  for (const EffectId effect : {cost, shield, flash}) server().apply(effect, hero);
  pass(1);
  Player& bob = join("bob");
  deliver_state(bob);  // It overtakes the spawn, and must be sent again.
  deliver_messages(bob);
  EXPECT_THAT(bob.client.actors(), IsEmpty());
  pass(1);
  settle();
  EXPECT_EQ(bob.client.value(hero, mana), 90);
  EXPECT_EQ(bob.client.effects(hero)[0].expires_at, 3);
  EXPECT_THAT(bob.cues, ElementsAre("glow added"));
}

TEST_F(Effects, OlderStateThatArrivesLateChangesNothing) {
  begin();
  const Handle handle = server().apply(shield, hero).value;
  collect(alice());
  server().remove(hero, handle);
  collect(alice());
  std::swap(alice().updates.at(0), alice().updates.at(1));
  deliver_state(alice());
  EXPECT_TRUE(client().effects(hero).empty());
}

TEST_F(Effects, AHostHearsCuesToo) {
  server_settings.hooks.on_cue = [&](const PlayedCue& cue) { log.push_back(rules.find(cue.cue)->name); };
  begin();
  server().apply(flash, ogre);
  EXPECT_THAT(log, ElementsAre("muzzle"));
}

TEST_F(Effects, DamagePeriodsAndTheServersOwnRemovalAreNeverPredicted) {
  const EffectId hit = rules.effect({.name = "hit", .damage = true});
  const EffectId drip = rules.effect({.name = "drip", .duration = 3, .period = 1});
  begin();
  server().apply(shield, hero);
  settle();
  const Window window = client().open_window();
  EXPECT_EQ(client().apply(hit, ogre).refusal, Refusal::damage);
  EXPECT_EQ(client().apply(drip, ogre).refusal, Refusal::periodic);
  EXPECT_EQ(client().remove(hero, client().effects(hero)[0].handle), Refusal::removal);
  EXPECT_EQ(client().effects(hero).size() + client().effects(ogre).size(), 1U);
}

TEST_F(Effects, ACancellingEffectFeelsLikeARemoval) {
  const TagId ailment = rules.tag("ailment");
  const auto factor = [&](const char* name, double value) {
    return rules.effect(
        {.name = name, .duration = kForever, .modifiers = {{speed, Op::multiply, value}}, .tags = {ailment}});
  };
  const EffectId slow = factor("slow", 0.5);
  const EffectId relief = factor("relief", 1.5);
  const AbilityId cleanse = begin_with({.name = "cleanse", .run = [&](Activation self) {
                                          self.apply(relief);
                                          self.peer().remove(self.actor(), ailment);
                                        }});
  server().apply(slow, hero);
  settle();
  client().activate(hero, cleanse);
  EXPECT_EQ(client().value(hero, speed), 10);
  settle();
  EXPECT_EQ(client().value(hero, speed), 10);
  EXPECT_TRUE(client().effects(hero).empty());
}

}  // namespace
}  // namespace hindsight::prediction

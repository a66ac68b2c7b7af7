#include <cmath>

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class EffectValues : public Duel {
 protected:
  EffectId lasting(const std::string& name, std::vector<Change> modifiers) {
    return rules.effect({.name = name, .duration = 10, .modifiers = std::move(modifiers)});
  }

  AttributeId power = rules.attribute({.name = "power", .initial = 20});
};

TEST_F(EffectValues, AMagnitudeScalesEveryOperation) {
  const std::vector<std::pair<EffectId, double>> cases{
      {lasting("add", {{speed, Op::add, 4}}), 12},
      {lasting("multiply", {{speed, Op::multiply, 0.5}}), 7.5},
      {lasting("divide", {{speed, Op::divide, 3}}), 5},
      {lasting("override", {{speed, Op::override, 6}}), 3}};
  begin();
  for (const auto& [effect, expected] : cases) {
    server().apply(effect, hero, 0.5);
    settle();
    EXPECT_EQ(client().value(hero, speed), expected) << rules.find(effect)->name;
    server().dispel(hero, effect);
  }
}

TEST_F(EffectValues, ABareMagnitudeScalesOnlyTheAddsOfAnEffectThatHasSome) {
  const EffectId mixed = lasting("mixed", {{power, Op::add, 1}, {speed, Op::multiply, 2}});
  begin();
  server().apply(mixed, hero, 3);
  server().apply(mixed, ogre, Values{.magnitude = 3});
  settle();
  EXPECT_EQ(client().value(hero, power), 23);
  EXPECT_EQ(client().value(hero, speed), 20);
  EXPECT_EQ(client().value(ogre, speed), 40);
}

TEST_F(EffectValues, AnApplicationHasItsOwnDurationAndAmounts) {
  const EffectId buff = lasting("buff", {{speed, Op::add, 1}, {power, Op::override, 0}});
  const AbilityId cast = begin_with(instant(
      "cast", [&](Activation self) { self.apply(buff, self.actor(), {.duration = 2, .amounts = {5, 7}}); }));
  client().activate(hero, cast);
  EXPECT_EQ(client().value(hero, speed), 15);
  settle();
  pass(1.9);
  EXPECT_EQ(client().value(hero, power), 7);
  pass(0.1);
  EXPECT_THAT(server().effects(hero), IsEmpty());
  EXPECT_THAT(client().effects(hero), IsEmpty());
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(EffectValues, OnesThatCannotBeUsedAreRefused) {
  const EffectId buff = lasting("buff", {{speed, Op::add, 1}});
  const EffectId by_caster =
      lasting("by_caster", {{speed, Op::add, 1, {.attribute = power, .per_point = 1}}});
  begin();
  for (const Values& bad :
       {Values{.magnitude = NAN}, Values{.duration = NAN}, Values{.amounts = {1, 2}},
        Values{.amounts = {INFINITY}}, Values{.level = NAN}, Values{.place = Vec3{NAN, 0, 0}}}) {
    EXPECT_EQ(server().apply(buff, hero, bad).refusal, Refusal::bad_value);
  }
  EXPECT_EQ(server().apply(cost, hero, {.duration = 1}).refusal, Refusal::bad_value);
  EXPECT_EQ(server().apply(by_caster, hero).refusal, Refusal::unknown_actor);
  EXPECT_THAT(server().effects(hero), IsEmpty());
}

TEST_F(EffectValues, AnAmountComesFromAnAttributeAsItWasWhenApplied) {
  const EffectId steal =
      lasting("steal", {{speed, Op::add, 0, {.attribute = power, .per_point = 0.1}},
                        {mana, Op::add, 0, {.attribute = speed, .per_point = -1, .whose = Whose::target}}});
  const AbilityId cast = begin_with(instant("cast", [&](Activation self) { self.apply(steal, ogre); }));
  server().set_base(hero, power, 50);
  settle();
  client().activate(hero, cast);
  EXPECT_EQ(client().value(ogre, speed), 15);
  settle();
  server().set_base(hero, power, 0);
  settle();
  EXPECT_EQ(client().value(ogre, speed), 15);
  EXPECT_EQ(client().value(ogre, mana), 90);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(EffectValues, ALevelScalesTheCostAndIsCheckedAtThatLevel) {
  Ability cast = dash();
  cast.cost = rules.effect({.name = "rising", .modifiers = {{mana, Op::add, -10, {.per_level = -25}}}});
  const AbilityId id = begin_with(cast);
  EXPECT_EQ(server().set_level(hero, id, 0), Refusal::bad_value);
  server().set_level(hero, id, 3);
  settle();
  EXPECT_EQ(client().level(hero, id), 3);
  client().activate(hero, id);
  EXPECT_EQ(client().value(hero, mana), 40);
  EXPECT_EQ(client().activate(hero, id).refusal, Refusal::cost);
  settle();
  EXPECT_EQ(server().value(hero, mana), 40);
}

TEST_F(EffectValues, CooldownReductionTakesOneEffect) {
  Ability cast = dash();
  cast.cooldown = rules.effect(
      {.name = "cooldown", .duration = 10, .duration_scaling = {.attribute = power, .per_point = -0.1}});
  const AbilityId id = begin_with(cast);
  EXPECT_EQ(client().cooldown_left(hero, id), 0);
  client().activate(hero, id);
  pass(1);
  settle();
  EXPECT_EQ(client().cooldown_left(hero, id), 7);
  EXPECT_EQ(server().cooldown_left(hero, id), 8);
}

TEST_F(EffectValues, AnAbilityComputesThoseOfItsCostAndCooldown) {
  Ability cast = dash();
  cast.cooldown = rules.effect({.name = "cooldown", .duration = 10});
  cast.cost_values = [&](const Peer& peer, ActorId actor) {
    return Values{.magnitude = peer.value(actor, speed) / 2};
  };
  cast.cooldown_values = [&](const Peer& peer, ActorId actor) {
    return Values{.duration = 60 / peer.value(actor, power)};
  };
  const AbilityId id = begin_with(cast);
  client().activate(hero, id);
  settle();
  EXPECT_EQ(server().value(hero, mana), 50);
  EXPECT_EQ(client().cooldown_left(hero, id), 3);
  pass(3);
  server().set_base(hero, speed, 11);
  EXPECT_EQ(server().can_activate(hero, id), Refusal::cost);
}

TEST_F(EffectValues, EffectsAndCuesCarryTheirInstigatorMagnitudeAndPlace) {
  const EffectId hit = rules.effect({.name = "hit", .cues = {rules.cue("impact")}});
  const EffectId burn = rules.effect({.name = "burn", .duration = 5, .cues = {rules.cue("flames")}});
  EffectId next = hit;
  const AbilityId cast = begin_with(instant(
      "cast", [&](Activation self) { self.apply(next, ogre, {.magnitude = 2.5, .place = Vec3{1, 2, 3}}); }));
  Player& bob = join("bob");
  for (const EffectId effect : {hit, burn}) {
    next = effect;
    client().activate(hero, cast);
    settle();
    for (const PlayedCue& cue : {alice().last_cue, bob.last_cue}) {
      EXPECT_EQ(cue.cue, rules.find(effect)->cues[0]);
      EXPECT_EQ(std::tuple(cue.instigator, cue.magnitude, cue.place), std::tuple(hero, 2.5, Vec3{1, 2, 3}));
    }
  }
  EXPECT_EQ(bob.client.effects(ogre)[0].instigator, hero);
}

}  // namespace
}  // namespace hindsight::prediction

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class Removal : public Duel {
 protected:
  void begin_slowed(Step cleanse_step) {
    slow_self = rules.ability(instant("slow_self", [this](Activation self) { self.apply(slow); }));
    cleanse = begin_with(instant("cleanse", std::move(cleanse_step)));
    server().apply(slow, hero);
    settle();
  }

  Step dispels() {
    return [this](Activation self) { self.peer().dispel(self.actor(), ailment); };
  }

  TagId ailment = rules.tag("ailment");
  EffectId slow = rules.effect({.name = "slow",
                                .duration = 5,
                                .modifiers = {{speed, Op::add, -4}},
                                .tags = {rules.tag("ailment.slow")},
                                .cues = {rules.cue("frost")}});
  AbilityId cleanse{};
  AbilityId slow_self{};
};

TEST_F(Removal, IsPredictedAndHoldsAsTheServerAgrees) {
  begin_slowed(dispels());
  client().activate(hero, cleanse);
  EXPECT_EQ(client().value(hero, speed), 10);
  server().apply(cost, hero);
  deliver_state(alice());
  EXPECT_FALSE(client().has_tag(hero, ailment));
  settle();
  EXPECT_THAT(server().effects(hero), IsEmpty());
  EXPECT_THAT(alice().cues, ElementsAre("frost added", "frost removed"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Removal, IsUndoneOnRejection) {
  begin_slowed(dispels());
  server().set_tag(hero, stunned, true);
  client().activate(hero, cleanse);
  send_to_server(alice());
  deliver_messages(alice());
  EXPECT_EQ(client().value(hero, speed), 6);
  EXPECT_THAT(alice().cues, ElementsAre("frost added", "frost removed", "frost added"));
  settle();
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Removal, IsUndoneIfTheServerAgreesButDoesNotRemoveIt) {
  begin_slowed([this](Activation self) {
    if (self.client() != nullptr) dispels()(self);
  });
  client().activate(hero, cleanse);
  settle();
  EXPECT_EQ(client().value(hero, speed), 6);
}

TEST_F(Removal, ARejectionDoesNotBringBackWhatHasExpiredMeanwhile) {
  begin_slowed(dispels());
  server().set_tag(hero, stunned, true);
  client().activate(hero, cleanse);
  pass(5);
  deliver_state(alice());
  settle();
  EXPECT_THAT(alice().cues, ElementsAre("frost added", "frost removed"));
}

TEST_F(Removal, OfAPredictionCoversTheServersCopyOfIt) {
  begin_slowed(dispels());
  client().activate(hero, slow_self);
  send_to_server(alice());
  client().activate(hero, cleanse);
  deliver_state(alice());
  EXPECT_EQ(client().value(hero, speed), 10);
  server().set_tag(hero, stunned, true);
  settle();
  EXPECT_EQ(client().value(hero, speed), 2);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Removal, CoversWhatTheServerAppliedBeforeItHeard) {
  begin_slowed(dispels());
  client().activate(hero, cleanse);
  server().apply(slow, hero);
  deliver_state(alice());
  EXPECT_FALSE(client().has_tag(hero, ailment));
  send_to_server(alice());
  server().apply(slow, hero);
  settle();
  EXPECT_EQ(client().stacks(hero, slow), 1U);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Removal, WithNoKeyIsRefusedAndReported) {
  begin_slowed(dispels());
  EXPECT_EQ(client().dispel(hero, ailment), Refusal::no_key);
  EXPECT_EQ(client().value(hero, speed), 6);
  EXPECT_THAT(findings(), ElementsAre("prediction-skipped: slow could not be predicted: no_key"));
}

TEST_F(Removal, AnEffectEndsWithItsAbilityOnEachSideAsThatEnds) {
  const EffectId guard = rules.effect(
      {.name = "guard", .duration = kForever, .cues = {rules.cue("wall")}, .ends_with_ability = true});
  const AbilityId block = begin_with({.name = "block", .run = [&](Activation self) {
                                        self.apply(guard, ogre);
                                        keeps_running()(self);
                                      }});
  client().activate(hero, block);
  settle();
  on_client->end();
  EXPECT_THAT(client().effects(ogre), IsEmpty());
  EXPECT_EQ(server().effects(ogre).size(), 1U);
  settle();
  EXPECT_THAT(server().effects(ogre), IsEmpty());
  EXPECT_THAT(alice().cues, ElementsAre("wall added", "wall removed"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Removal, ImmunityByTagKeepsAnEffectOff) {
  const EffectId ward = rules.effect({.name = "ward", .duration = 1, .immune_to = {ailment}});
  const EffectId heal = rules.effect({.name = "heal", .blocked_by = {stunned}});
  begin();
  server().apply(ward, hero);
  server().set_tag(ogre, stunned, true);
  settle();
  EXPECT_EQ(server().apply(slow, hero).refusal, Refusal::immune);
  EXPECT_EQ(server().apply(heal, ogre).refusal, Refusal::immune);
  EXPECT_TRUE(server().apply(heal, hero));
  {
    const Window window = client().open_window();
    EXPECT_EQ(client().apply(slow, hero).refusal, Refusal::immune);
  }
  pass(1);
  EXPECT_TRUE(server().apply(slow, hero));
  EXPECT_THAT(findings(), IsEmpty());
}

}  // namespace
}  // namespace hindsight::prediction

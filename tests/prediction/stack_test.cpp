#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class Stacks : public Duel {
 protected:
  void begin_stacking(Stacking stacking, double period = 0) {
    fury = rules.effect({.name = "fury",
                         .duration = 1,
                         .period = period,
                         .modifiers = {{speed, Op::add, 1}},
                         .cues = {rules.cue("glow")},
                         .stacking = stacking});
    spend = rules.ability(
        instant("spend", [this](Activation self) { self.peer().dispel(self.actor(), fury, 2); }));
    cast = begin_with(instant("cast", [this](Activation self) { self.apply(fury); }));
  }

  EffectId fury{};
  AbilityId cast{};
  AbilityId spend{};
};

TEST_F(Stacks, StopAtTheirLimitBeforeAndAfterTheServerHears) {
  begin_stacking({.limit = 3});
  for (int i = 0; i < 5; ++i) client().activate(hero, cast);
  EXPECT_EQ(client().value(hero, speed), 13);
  settle();
  EXPECT_EQ(server().stacks(hero, fury), 3U);
  EXPECT_EQ(client().stacks(hero, fury), 3U);
  EXPECT_THAT(alice().cues, ElementsAre("glow added"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Stacks, StayWithinTheLimitWhenTheServerAddsSomeMeanwhile) {
  begin_stacking({.limit = 2});
  client().activate(hero, cast);
  for (int i = 0; i < 2; ++i) server().apply(fury, hero);
  deliver_state(alice());
  EXPECT_EQ(client().stacks(hero, fury), 2U);
  settle();
  EXPECT_EQ(client().stacks(hero, fury), 2U);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Stacks, WithoutARefreshEachExpiresByItself) {
  begin_stacking({.limit = 3});
  for (int i = 0; i < 2; ++i) {
    client().activate(hero, cast);
    settle();
    pass(0.6);
  }
  EXPECT_EQ(client().stacks(hero, fury), 1U);
  EXPECT_EQ(server().stacks(hero, fury), 1U);
}

TEST_F(Stacks, ARefreshIsPredictedAndMakesAllLastAsLongAsTheNewest) {
  begin_stacking({.limit = 3, .refresh = true});
  client().activate(hero, cast);
  pass(0.25);
  settle();
  pass(0.5);
  client().activate(hero, cast);
  pass(0.375);
  EXPECT_EQ(client().stacks(hero, fury), 2U);
  settle();
  pass(0.5);
  EXPECT_EQ(client().stacks(hero, fury), 2U);
  pass(0.125);
  EXPECT_EQ(client().stacks(hero, fury), 0U);
  EXPECT_EQ(server().stacks(hero, fury), 2U);
  EXPECT_THAT(alice().cues, ElementsAre("glow added", "glow removed"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Stacks, ARejectionTakesBackTheStackItsRefreshAndWhatItPushedOut) {
  begin_stacking({.limit = 2, .refresh = true});
  server().apply(fury, hero, 10);
  server().apply(fury, hero, 20);
  settle();
  pass(0.5);
  server().set_tag(hero, stunned, true);
  client().activate(hero, cast);
  EXPECT_EQ(client().value(hero, speed), 31);
  EXPECT_EQ(client().effects(hero)[0].expires_at, 1.5);
  settle();
  EXPECT_EQ(client().value(hero, speed), 40);
  for (const ActiveEffect& stack : client().effects(hero)) EXPECT_EQ(stack.expires_at, 1);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Stacks, ARefreshHoldsThoughItsStackCameAndWentUnseen) {
  begin_stacking({.limit = 3, .refresh = true});
  client().activate(hero, cast);
  settle();
  server().remove(hero, server().apply(fury, hero, {.duration = 10}).value);
  settle();
  pass(5);
  EXPECT_EQ(client().stacks(hero, fury), 1U);
}

TEST_F(Stacks, SomeCanBeSpent) {
  begin_stacking({.limit = 5});
  for (int i = 0; i < 3; ++i) client().activate(hero, cast);
  client().activate(hero, spend);
  EXPECT_EQ(client().stacks(hero, fury), 1U);
  settle();
  EXPECT_EQ(client().stacks(hero, fury), 1U);
  EXPECT_EQ(server().stacks(hero, fury), 1U);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Stacks, APeriodicOneThatIsAppliedAgainAndAgainStillTicks) {
  begin_stacking({.limit = 1}, 0.5);
  for (int i = 0; i < 4; ++i) {
    server().apply(fury, hero);
    pass(0.25);
  }
  EXPECT_EQ(server().base(hero, speed), 12);
}

}  // namespace
}  // namespace hindsight::prediction

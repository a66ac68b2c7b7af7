#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class GameEvents : public Duel {
 protected:
  Ability triggered(const std::string& name, NetPolicy policy) {
    Ability ability = instant(name, [this, name](Activation self) {
      log.push_back(name + (self.server() != nullptr ? " on the server" : " on the client"));
      EXPECT_EQ(self.event(), crit());
    });
    ability.policy = policy;
    ability.triggered_by = {hit};
    return ability;
  }

  GameEvent crit() const { return {critical, hero, 2.5, {Location{{1, 2, 3}}}}; }

  TagId hit = rules.tag("event.hit");
  TagId critical = rules.tag("event.hit.critical");
};

TEST_F(GameEvents, OneOnTheServerTriggersAnAbilityOfAnyPolicyWithItsPayload) {
  rules.ability(triggered("only", NetPolicy::server_only));
  rules.ability(triggered("initiated", NetPolicy::server_initiated));
  rules.ability(triggered("local", NetPolicy::local_only));
  begin_with(triggered("predicted", NetPolicy::local_predicted));
  EXPECT_EQ(server().send_event(hero, {.tag = stunned}), Refusal::none);
  EXPECT_EQ(server().send_event(hero, crit()), Refusal::none);
  settle();
  EXPECT_THAT(log, ElementsAre("only on the server", "initiated on the server", "initiated on the client",
                               "local on the client", "predicted on the client", "predicted on the server"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(GameEvents, OneThatBothSidesSendTriggersEachAbilityOnce) {
  rules.ability(triggered("only", NetPolicy::server_only));
  rules.ability(triggered("predicted", NetPolicy::local_predicted));
  const AbilityId strike = begin_with(instant(
      "strike", [this](Activation self) { self.send_event(hero, {critical, {}, 2.5, crit().targets}); }));
  client().activate(hero, strike);
  settle();
  EXPECT_THAT(log, ElementsAre("predicted on the client", "only on the server", "predicted on the server"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(GameEvents, AClientCannotSetOffTheServersTriggeredAbility) {
  const AbilityId id = begin_with(triggered("reward", NetPolicy::server_only));
  EXPECT_EQ(client().activate(hero, id).refusal, Refusal::wrong_side);
  client().send_event(hero, crit());
  forge({.kind = CallKind::request, .actor = hero, .ability = id, .event = crit()});
  EXPECT_EQ(forge({.kind = CallKind::request, .actor = hero, .ability = id, .event = {.tag = TagId{99}}}),
            Drop::malformed);
  settle();
  EXPECT_THAT(log, IsEmpty());
}

TEST_F(GameEvents, ATaskWaitsForOne) {
  const AbilityId parry = begin_with({.name = "parry", .run = [this](Activation self) {
                                        self.wait_event(hit, [this](Activation, const GameEvent& event) {
                                          log.emplace_back(server().name(event.instigator));
                                        });
                                      }});
  server().activate(ogre, parry);
  server().send_event(hero, crit());
  EXPECT_THAT(log, IsEmpty());
  for (int i = 0; i < 2; ++i) server().send_event(ogre, crit());
  EXPECT_THAT(log, ElementsAre("hero"));
}

TEST_F(GameEvents, OneThatTriggersItselfStopsAtTheLimit) {
  Ability echo = instant("echo", [this](Activation self) { self.send_event(ogre, {.tag = hit}); });
  echo.instancing = Instancing::per_execution;
  echo.triggered_by = {hit};
  begin_with(echo);
  server().send_event(ogre, {.tag = hit});
  EXPECT_EQ(all<event::AbilityStarted>(server_source).size(), kMaxNesting);
}

class CancelByTag : public Duel {
 protected:
  TagId channel = rules.tag("ability.channel");
  AbilityId beam = rules.ability({.name = "beam", .tags = {rules.tag("ability.channel.beam")}});
  AbilityId aura = rules.ability({.name = "aura"});
};

TEST_F(CancelByTag, StopsOnlyAbilitiesThatHaveIt) {
  begin();
  for (const AbilityId id : {beam, aura}) client().activate(hero, id);
  settle();
  server().cancel_tagged(hero, channel);
  settle();
  EXPECT_EQ(client().running(hero, beam), 0U);
  EXPECT_EQ(client().running(hero, aura), 1U);
}

TEST_F(CancelByTag, AnAbilityDoesItAsItStartsAndSparesItself) {
  const AbilityId other = begin_with({.name = "other", .tags = {channel}, .cancels = {channel}});
  for (const AbilityId id : {beam, other}) client().activate(hero, id);
  EXPECT_EQ(client().running(hero, beam), 0U);
  settle();
  EXPECT_EQ(server().running(hero), 1U);
  EXPECT_EQ(server().running(hero, other), 1U);
  EXPECT_THAT(findings(), IsEmpty());
}

}  // namespace
}  // namespace hindsight::prediction

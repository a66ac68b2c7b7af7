#include <algorithm>

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class GameHooks : public Duel {
 protected:
  AttributeId barrier = rules.attribute({.name = "barrier", .initial = 15});
};

TEST_F(GameHooks, BeforeExecutionIsEnoughForAShield) {
  const EffectId drain =
      rules.effect({.name = "drain", .duration = 1, .period = 1, .modifiers = {{mana, Op::add, -10}}});
  server_settings.hooks.before_execute = [&](Execution& hit) {
    const double absorbed = std::min(-hit.changes[0].value, server().value(hit.target, barrier));
    hit.changes[0].value += absorbed;
    hit.changes.push_back({barrier, Op::add, -absorbed});
  };
  begin();
  server().apply(cost, hero);
  EXPECT_EQ(server().value(hero, mana), 100);
  server().apply(drain, hero);
  pass(1);
  settle();
  EXPECT_EQ(client().value(hero, barrier), 0);
  EXPECT_EQ(client().value(hero, mana), 95);
  server().observe(hero, std::vector<Reading>{{mana, 95}, {barrier, 0}});
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(GameHooks, AfterExecutionSeesTheResultAndMayDespawnTheTarget) {
  server_settings.hooks.after_execute = [&](const Execution& hit) {
    EXPECT_EQ(hit.instigator, hero);
    if (server().value(hit.target, mana) == 0) server().despawn(hit.target);
  };
  begin();
  server().apply(cost, ogre, {.magnitude = 10, .instigator = hero});
  EXPECT_THAT(server().actors(), ElementsAre(hero));
}

TEST_F(GameHooks, ThornsThatAnswerThornsStopAtTheLimit) {
  std::size_t hits = 0;
  server_settings.hooks.after_execute = [&](const Execution& hit) {
    ++hits;
    server().apply(cost, hit.instigator, {.instigator = hit.target});
  };
  begin();
  server().apply(cost, ogre, {.instigator = hero});
  EXPECT_EQ(hits, kMaxNesting);
}

TEST_F(GameHooks, AnAttributeChangesOnceForAGoodPredictionAndBackForABadOne) {
  std::vector<std::pair<double, double>> changes;
  client_hooks.on_attribute = [&](ActorId actor, AttributeId attribute, double before, double after) {
    if (actor == hero && attribute == mana) changes.emplace_back(before, after);
  };
  const AbilityId id = begin_with(dash());
  client().activate(hero, id);
  settle();
  server().set_tag(hero, stunned, true);
  client().activate(hero, id);
  settle();
  using testing::Pair;
  EXPECT_THAT(changes, ElementsAre(Pair(0, 100), Pair(100, 90), Pair(90, 80), Pair(80, 90)));
}

TEST_F(GameHooks, ATagChangesWithItsFirstAndLastGiver) {
  const EffectId stun = rules.effect({.name = "stun", .duration = 1, .tags = {stunned}});
  server_settings.hooks.on_tag = [&](ActorId, TagId tag, bool present) {
    log.push_back((present ? "+" : "-") + rules.find(tag)->name);
  };
  begin();
  server().apply(stun, hero);
  server().set_tag(hero, stunned, true);
  pass(1);
  EXPECT_THAT(log, ElementsAre("+state", "+state.stunned"));
  server().set_tag(hero, stunned, false);
  EXPECT_THAT(log, ElementsAre("+state", "+state.stunned", "-state", "-state.stunned"));
}

}  // namespace
}  // namespace hindsight::prediction

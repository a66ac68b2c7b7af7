#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class ActionsOfAnAbility : public Duel {
 protected:
  // Plays the action, and keeps running.
  Ability playing(ActionId action) {
    return {.name = "play", .blocked_by = {stunned}, .run = [this, action](Activation self) {
              (self.server() != nullptr ? on_server : on_client) = self;
              if (self.predict(action, logs("undone"))) log.emplace_back("played");
            }};
  }

  ActionId montage = rules.action({.name = "montage", .duration = 2});
};

TEST_F(ActionsOfAnAbility, AreUndoneWhenItIsCancelled) {
  const AbilityId id = begin_with(playing(montage));
  client().activate(hero, id);
  settle();
  server().cancel(hero);
  settle();
  EXPECT_THAT(log, ElementsAre("played", "undone"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(ActionsOfAnAbility, AreUndoneByACancelThatCrossesTheClientsEnd) {
  const AbilityId id = begin_with(playing(montage));
  client().activate(hero, id);
  settle();
  on_client->end();
  EXPECT_THAT(log, ElementsAre("played"));
  on_server->cancel();
  settle();
  EXPECT_THAT(log, ElementsAre("played", "undone"));
}

TEST_F(ActionsOfAnAbility, UnderALaterKeyAreUndoneWhenItIsRejected) {
  const AbilityId id = begin_with({.name = "late", .blocked_by = {stunned}, .run = [this](Activation self) {
                                     self.wait_delay(0.1, [this](Activation waited) {
                                       waited.sync([this](Activation synced) {
                                         EXPECT_TRUE(synced.predict(montage, logs("undone")));
                                         synced.end();
                                       });
                                     });
                                   }});
  server().set_tag(hero, stunned, true);
  client().activate(hero, id);
  pass(0.1);
  settle();
  EXPECT_THAT(log, ElementsAre("undone"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(ActionsOfAnAbility, MaySurviveACancel) {
  const AbilityId id =
      begin_with(playing(rules.action({.name = "mark", .duration = 2, .survives_cancel = true})));
  client().activate(hero, id);
  on_client->cancel();
  settle();
  EXPECT_THAT(log, ElementsAre("played"));
}

TEST_F(ActionsOfAnAbility, AListenServersOwnPlayerCanPredictThem) {
  server_settings.listen_server = true;
  const AbilityId id = begin_with(playing(montage));
  server().activate(ogre, id);
  EXPECT_THAT(log, ElementsAre("played"));
  server().cancel(ogre);
  EXPECT_THAT(log, ElementsAre("played", "undone"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(ActionsOfAnAbility, ADedicatedServerShowsThemButPlaysNoneAndKeepsNoneForEver) {
  const AbilityId id = begin_with(playing(montage));
  server().activate(ogre, id);
  EXPECT_EQ(server().predict(swing, hero, {}).refusal, Refusal::wrong_side);
  settle();
  EXPECT_THAT(log, IsEmpty());
  EXPECT_EQ(client().activities(ogre).size(), 2U);
  EXPECT_THAT(server().activities(hero), IsEmpty());
}

TEST_F(ActionsOfAnAbility, PlayOnTheOwnerWhenTheServerInitiatesIt) {
  Ability roar = playing(montage);
  roar.policy = NetPolicy::server_initiated;
  const AbilityId id = begin_with(roar);
  server().activate(hero, id);
  settle();
  EXPECT_THAT(log, ElementsAre("played"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(ActionsOfAnAbility, OtherClientsSeeThemAndTheAbility) {
  std::vector<std::string> seen;
  client_hooks.on_activity = [&](ActorId, const Activity& activity, bool going) {
    seen.push_back((going ? "+" : "-") + (activity.action != ActionId::none
                                              ? rules.find(activity.action)->name
                                              : rules.find(activity.ability)->name));
  };
  const AbilityId id = begin_with(playing(montage));
  client().activate(hero, id);
  settle();
  EXPECT_THAT(seen, IsEmpty());
  pass(0.5);
  Player& bob = join("bob");
  settle();
  EXPECT_EQ(bob.client.running(hero, id), 1U);
  EXPECT_EQ(bob.client.activities(hero).back().started_at, 0);
  on_client->end();
  settle();
  EXPECT_EQ(bob.client.running(hero), 0U);
  pass(1.5);
  settle();
  EXPECT_THAT(seen, ElementsAre("+play", "+montage", "-play", "-montage"));
}

}  // namespace
}  // namespace hindsight::prediction

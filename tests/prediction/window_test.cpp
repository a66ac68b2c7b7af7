// Windows, and predicting things that are not abilities.

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

using Actions = Duel;

TEST_F(Actions, AnAnimationIsKeptAfterCatchUpUntilItFinishes) {
  const ActionId wave = rules.action({.name = "wave", .duration = 2});
  begin();
  {
    const Window window = client().open_window();
    EXPECT_TRUE(client().predict(wave, hero, logs("undone")));
  }
  settle();
  EXPECT_THAT(all<event::ActionEnded>(alice().source), IsEmpty());
  pass(2);
  EXPECT_EQ(all<event::ActionEnded>(alice().source).at(0).cause, ActionEnd::finished);
  EXPECT_THAT(log, IsEmpty());
}

TEST_F(Actions, AStandInIsUndoneAtCatchUpUnlessItHasFinished) {
  const ActionId ghost = rules.action({.name = "ghost", .undo_on = UndoOn::resolve});
  begin();
  {
    const Window window = client().open_window();
    client().predict(ghost, hero, logs("first"));
    client().finish(client().predict(ghost, hero, logs("second")).value);
  }
  settle();
  EXPECT_THAT(log, ElementsAre("first"));
}

TEST_F(Actions, RecordTheCallersFileAndLine) {
  begin();
  const Window window = client().open_window();
  const int line = (client().predict(swing, hero, {}), __LINE__);
  EXPECT_EQ(all<event::ActionPredicted>(alice().source).at(0).site.text(),
            "window_test.cpp:" + std::to_string(line));
}

using Windows = Duel;

TEST_F(Windows, ClosingOneRestoresTheOuterKey) {
  begin();
  {
    const Window outer = client().open_window();
    {
      const Window inner = client().open_window();
      EXPECT_EQ(client().key_in_scope(), inner.key());
    }
    EXPECT_EQ(client().key_in_scope(), outer.key());
  }
  EXPECT_EQ(client().apply(cost, hero).refusal, Refusal::no_key);
}

TEST_F(Windows, TheServerAdoptsTheKeyOfACommand) {
  server_settings.hooks.on_command = [&](ClientId, std::string_view command) {
    log.emplace_back(command);
    server().apply(cost, hero);
  };
  begin();
  const Key key = client().open_window("pray").key();
  settle();
  EXPECT_THAT(log, ElementsAre("pray"));
  EXPECT_EQ(all<event::EffectApplied>(server_source).at(0).key, key.number);
}

TEST_F(Windows, NestOnTheServerAndAcknowledgeOnClose) {
  begin();
  {
    const Window outer = server().open_window({.number = 8, .connection = alice().id});
    {
      const Window inner = server().open_window({.number = 9, .connection = alice().id});
      EXPECT_EQ(server().key_in_scope().number, 9);
    }
    EXPECT_EQ(server().key_in_scope().number, 8);
    collect(alice());
    EXPECT_THAT(std::get<StateUpdate>(alice().updates.back()).acknowledged, ElementsAre(9));
  }
  collect(alice());
  EXPECT_THAT(std::get<StateUpdate>(alice().updates.back()).acknowledged, ElementsAre(8));
}

TEST_F(Windows, RunawayNestingIsRefused) {
  const AbilityId echo =
      begin_with({.name = "echo", .instancing = Instancing::per_execution, .run = [&](Activation self) {
                    const Result<Key> next = self.chain(self.ability());
                    if (next.refusal == Refusal::too_many) log.emplace_back("stopped");
                  }});
  client().activate(hero, echo);
  EXPECT_THAT(log, ElementsAre("stopped"));
  EXPECT_EQ(client().running(hero), kMaxNesting);
}

}  // namespace
}  // namespace hindsight::prediction

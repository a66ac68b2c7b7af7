#include "tests/test_kit/arena.hpp"

namespace hindsight::test_kit {

Arena::Arena()
    : mana(rules.attribute({.name = "mana", .initial = 100, .max = 100})),
      stunned(rules.tag("state.stunned")),
      cost(rules.effect({.name = "cost", .modifiers = {{mana, Op::add, -30}}})),
      stun(rules.effect({.name = "stun", .duration = 0.5, .tags = {stunned}})),
      regeneration(rules.effect({.name = "regeneration",
                                 .duration = hp::kForever,
                                 .period = 0.25,
                                 .modifiers = {{mana, Op::add, 10}}})),
      dash(rules.ability({.name = "dash",
                          .cost = cost,
                          .cooldown = rules.effect({.name = "dash_cooldown", .duration = 0.5}),
                          .blocked_by = {stunned},
                          .run =
                              [](hp::Activation self) {
                                self.commit();
                                self.end();
                              }})),
      cast(rules.ability({.name = "cast", .blocked_by = {stunned}, .run = [](hp::Activation self) {
                            self.wait_delay(0.3, [](hp::Activation waited) { waited.end(); });
                          }})) {
  scenario.network = kHostileNetwork;
  scenario.set_up = [this](Match& match) {
    for (std::size_t i = 0; i < match.players(); ++i) {
      const hp::ActorId hero = match.server().spawn("hero" + std::to_string(i + 1), match.player(i).id());
      match.server().grant(hero, dash);
      match.server().grant(hero, cast);
      match.server().apply(regeneration, hero);
    }
  };
  scenario.server_step = [this](Match& match) {
    const std::vector<hp::ActorId> actors = match.server().actors();
    if (match.random().chance(0.02)) match.server().apply(stun, actors[match.random().below(actors.size())]);
  };
  scenario.client_step = [this](Player& player) {
    if (player.random().chance(0.1))
      player.client().activate(player.actor(), player.random().chance(0.5) ? dash : cast);
  };
}

void Arena::calm_down() {
  scenario.network = {.latency = 0.1, .jitter = 0, .loss = 0};
  scenario.server_step = nullptr;
  scenario.client_step = nullptr;
}

void Arena::forget_undo() {
  const hp::ActionId trail = rules.action({.name = "trail"});
  rules.ability({.name = "dash", .blocked_by = {stunned}, .run = [trail](hp::Activation self) {
                   if (self.client() != nullptr)
                     self.client()->record_action(trail, self.actor(), self.key());
                   self.end();
                 }});
}

}  // namespace hindsight::test_kit

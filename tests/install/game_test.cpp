// Plays a game on the test kit. The correct game must pass, and one with a planted bug must fail. It prints
// that failure's shrunk trace.

#include <iostream>

#include <hindsight/test_kit.hpp>

namespace hp = hindsight::prediction;
namespace kit = hindsight::test_kit;

kit::Report play(bool forgets_undo) {
  hp::Rulebook rules;
  const auto stunned = rules.tag("stunned");
  const auto trail = rules.action({.name = "trail"});
  const auto run = [=](hp::Activation self) {
    if (forgets_undo && self.client() != nullptr)
      self.client()->record_action(trail, self.actor(), self.key());
    self.end();
  };
  const auto dash = rules.ability({.name = "dash", .blocked_by = {stunned}, .run = run});

  kit::Scenario scenario{.players = 1, .network = kit::kHostileNetwork};
  scenario.set_up = [=](kit::Match& match) {
    match.server().grant(match.server().spawn("hero", match.player(0).id()), dash);
  };
  scenario.server_step = [=](kit::Match& match) {
    if (match.random().chance(0.05))
      match.server().set_tag(match.server().actors().front(), stunned, match.random().chance(0.5));
  };
  scenario.client_step = [=](kit::Player& player) {
    if (player.random().chance(0.1)) player.client().activate(player.actor(), dash);
  };
  return kit::play_seeds(5, [&](std::uint64_t seed) { return kit::Match(rules, scenario, seed).play(); });
}

int main() {
  const kit::Report correct = play(false);
  const kit::Report faulty = play(true);
  std::cerr << correct;
  std::cout << faulty.shrunk_trace;
  return correct && !faulty ? 0 : 1;
}

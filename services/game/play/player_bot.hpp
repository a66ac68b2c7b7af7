#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include <hindsight/test_kit/random.hpp>

#include "services/game/rules/rules.hpp"

namespace hindsight::game {

// The command of the window in which a hero taunts, which is predicted without being an ability.
inline constexpr std::string_view kTauntCommand = "taunt";

// Plays a hero, by drawing moves from a shuffled deck. It knows only what its client knows.
class PlayerBot {
 public:
  // `mash` is how many jabs it adds in every frame.
  PlayerBot(Rules& rules, std::uint64_t seed, int mash) : rules_(rules), random_(seed), mash_(mash) {}

  void play(hp::Client& client, hp::ActorId hero);
  // Lets go of a button whose time is up. This goes on after play has stopped.
  void release_buttons(hp::Client& client, hp::ActorId hero);
  // Leaves a button alone for a moment after the server has rejected it.
  void hold_back(const hp::Client& client, hp::AbilityId ability);
  std::optional<hp::Hit> cursor();

 private:
  enum class Move : std::uint8_t { dash, bolt, shield, leap, poison, emote, taunt, jab, mend, panic };

  // These return whether the client let it happen.
  bool press(hp::Client& client, hp::ActorId hero, hp::AbilityId ability);
  bool make(Move move, hp::Client& client, hp::ActorId hero);
  bool panic(hp::Client& client, hp::ActorId hero);
  void taunt(hp::Client& client, hp::ActorId hero);
  void shuffle_deck();

  Rules& rules_;
  test_kit::Random random_;
  int mash_;
  // Drawn from the back. Every player opens in a panic.
  std::vector<Move> deck_{Move::panic};
  std::map<hp::AbilityId, double> held_back_until_;
  int tries_ = 0;
  double next_move_at_ = 0;
  double pressed_at_ = 0;
  double release_at_ = hp::kForever;
};

}  // namespace hindsight::game

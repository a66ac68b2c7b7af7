#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include <hindsight/test_kit/random.hpp>

#include "services/game/rules/rules.hpp"

namespace hindsight::game {

// Plays the server's own actor. Its stuns and disarms land while the heroes' requests are on their way, which
// is where rejections come from.
class OgreBot {
 public:
  OgreBot(const Rules& rules, std::uint64_t seed) : rules_(rules), random_(seed) {}

  void add_hero(hp::ActorId hero) { heroes_.push_back(hero); }
  // `elapsed` is the time since play began.
  void play(hp::Server& server, double elapsed);
  // It stomps a hero for a first roar, and later when it feels like it.
  void hear_roar(hp::Server& server, hp::ActorId hero);
  std::optional<hp::Hit> cursor() const { return hp::Hit{.actor = victim_}; }

 private:
  void stomp(hp::Server& server, hp::ActorId hero);
  hp::ActorId pick_hero() { return heroes_[random_.below(heroes_.size())]; }

  const Rules& rules_;
  test_kit::Random random_;
  std::vector<hp::ActorId> heroes_;
  std::set<hp::ActorId> have_roared_;
  hp::ActorId victim_ = hp::ActorId::none;
  hp::ActorId disarmed_ = hp::ActorId::none;
  double next_move_at_ = 1.5;  // The heroes get a head start.
};

}  // namespace hindsight::game

#include "services/game/play/player_bot.hpp"

#include <utility>

namespace hindsight::game {

void PlayerBot::play(hp::Client& client, hp::ActorId hero) {
  for (int i = 0; i < mash_; ++i) client.activate(hero, rules_.jab);
  if (client.now() < next_move_at_) return;
  next_move_at_ = client.now() + random_.between(0.08, 0.25);

  if (client.has_tag(hero, rules_.slow) && random_.chance(0.2) && press(client, hero, rules_.cleanse)) return;
  if (deck_.empty()) shuffle_deck();
  constexpr int kPatience = 3;
  if (make(deck_.back(), client, hero) || ++tries_ == kPatience) {
    deck_.pop_back();
    tries_ = 0;
  }
}

void PlayerBot::shuffle_deck() {
  deck_ = {Move::dash,   Move::dash,  Move::bolt,  Move::bolt, Move::shield, Move::leap,
           Move::poison, Move::emote, Move::taunt, Move::jab,  Move::mend,   Move::panic};
  for (std::size_t i = deck_.size(); i > 1; --i) std::swap(deck_[i - 1], deck_[random_.below(i)]);
}

void PlayerBot::hold_back(const hp::Client& client, hp::AbilityId ability) {
  held_back_until_[ability] = client.now() + 0.5;
}

bool PlayerBot::press(hp::Client& client, hp::ActorId hero, hp::AbilityId ability) {
  return client.now() >= held_back_until_[ability] && client.activate(hero, ability);
}

bool PlayerBot::make(Move move, hp::Client& client, hp::ActorId hero) {
  switch (move) {
    case Move::dash:
      return press(client, hero, rules_.dash);
    case Move::bolt: {
      const hp::Batch batch(client);  // The request and the target travel together.
      return press(client, hero, rules_.bolt);
    }
    case Move::shield:
      if (!press(client, hero, rules_.shield)) return false;
      pressed_at_ = client.now();
      release_at_ = pressed_at_ + random_.between(0.05, 0.5);
      return true;
    case Move::leap:
      return press(client, hero, rules_.leap);
    case Move::poison:
      return press(client, hero, rules_.poison);
    case Move::emote:
      return press(client, hero, rules_.emote);
    case Move::taunt:
      taunt(client, hero);
      return true;
    case Move::jab:
      return press(client, hero, rules_.jab);
    case Move::mend:
      return press(client, hero, rules_.mend);
    case Move::panic:
      return panic(client, hero);
  }
  return false;
}

// Every button at once. The client cannot know whether the ogre will answer the roar with a stun.
bool PlayerBot::panic(hp::Client& client, hp::ActorId hero) {
  // It is worth waiting for the dash.
  if (client.cooldown_left(hero, rules_.dash) > 0 || !press(client, hero, rules_.roar)) return false;
  for (const hp::AbilityId ability : {rules_.dash, rules_.leap, rules_.bolt}) press(client, hero, ability);
  return true;
}

void PlayerBot::taunt(hp::Client& client, hp::ActorId hero) {
  const hp::Window window = client.open_window(kTauntCommand);
  client.apply(rules_.taunting, hero);
  if (client.predict(rules_.wave, hero, [this] { ++rules_.screen.animations_undone; }))
    ++rules_.screen.animations;
}

void PlayerBot::release_buttons(hp::Client& client, hp::ActorId hero) {
  if (client.now() < release_at_) return;
  release_at_ = hp::kForever;
  const auto charge = static_cast<float>(client.now() - pressed_at_);
  client.signal(hero, rules_.shield, hp::Slot::input_released, {.x = charge});
}

std::optional<hp::Hit> PlayerBot::cursor() {
  const auto step = [this] { return static_cast<float>(random_.below(41)) / 2; };
  return hp::Hit{.point = {step(), 0, step()},
                 .normal = {0, 1, 0},
                 .actor = random_.chance(0.8) ? kOgre : hp::ActorId::none};
}

}  // namespace hindsight::game

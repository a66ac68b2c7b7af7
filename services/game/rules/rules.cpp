#include "services/game/rules/rules.hpp"

namespace hindsight::game {

Rules::Rules() {
  define_effects(*this);
  define_abilities(*this);
}

void Rules::animate(hp::Activation self, hp::ActionId action, hp::Site site) {
  if (self.predict(action, [this] { ++screen.animations_undone; }, site)) ++screen.animations;
}

}  // namespace hindsight::game

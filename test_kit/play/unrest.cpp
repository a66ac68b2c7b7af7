#include "test_kit/play/unrest.hpp"

#include <fmt/format.h>

namespace hindsight::test_kit {

std::string unrest_of(const prediction::Peer& peer, std::string_view source) {
  constexpr double kAboutToExpire = 5;  // Seconds.
  const std::vector<prediction::Ability>& abilities = peer.rules().all<prediction::Ability>();
  for (const prediction::ActorId actor : peer.actors()) {
    for (std::size_t i = 0; i < abilities.size() && peer.running(actor) != 0; ++i) {
      if (peer.running(actor, static_cast<prediction::AbilityId>(i + 1)) == 0) continue;
      return fmt::format("{} is still running for {} on {}", abilities[i].name, peer.name(actor), source);
    }
    for (const prediction::ActiveEffect& effect : peer.effects(actor)) {
      if (effect.expires_at > peer.now() + kAboutToExpire) continue;
      return fmt::format("{} has yet to expire for {} on {}", peer.rules().find(effect.effect)->name,
                         peer.name(actor), source);
    }
  }
  return {};
}

}  // namespace hindsight::test_kit

// Games whose server does something that the client does not expect.

#include <string>

#include "services/game/bugs/faults.hpp"

namespace hindsight::game::faults {

void server_side_bonus(Kit& kit) {
  rewrite(kit.rules, kit.rules.jab, [&r = kit.rules](hp::Activation self) {
    self.apply(r.jab_swing, self.actor(), self.server() != nullptr ? 2 : 1);
    self.end();
  });
}

void end_after_aiming(Kit& kit) {
  hp::Step correct = kit.rules.book.find(kit.rules.slam)->run;
  rewrite(kit.rules, kit.rules.slam, [correct = std::move(correct)](hp::Activation self) {
    correct(self);
    if (self.client() != nullptr) self.end();
  });
}

void hidden_block(Kit& kit) {
  // A client predicts only its own hero, so this fails on the server alone.
  for (const hp::AbilityId id : {kit.rules.dash, kit.rules.bolt}) {
    hp::Ability ability = *kit.rules.book.find(id);
    ability.can_activate = [](const hp::Peer& peer, hp::ActorId actor) { return peer.controls(actor); };
    kit.rules.book.ability(std::move(ability));
  }
}

void numbered_clients(Kit& kit) {
  kit.client_name = [count = 0](const std::string&) mutable {
    return "connection-" + std::to_string(++count);
  };
}

}  // namespace hindsight::game::faults

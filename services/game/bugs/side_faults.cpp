// Games whose server does something that the client does not expect.

#include <memory>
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
    if (self.server() != nullptr) return void(self.wait_delay(1, correct));
    correct(self);
    self.end();
  });
}

void forgotten_sync(Kit& kit) {
  rewrite(kit.rules, kit.rules.dash, [&r = kit.rules](hp::Activation self) {
    self.commit();
    self.wait_delay(0.05, [&r](hp::Activation waited) {
      waited.apply(r.haste);
      waited.end();
    });
  });
}

void hidden_block(Kit& kit) {
  hp::Ability dash = *kit.rules.book.find(kit.rules.dash);
  // The server controls no hero, so this fails there alone.
  dash.can_activate = [](const hp::Peer& peer, hp::ActorId actor) { return peer.controls(actor); };
  dash.run = [correct = dash.run, presses = std::make_shared<int>()](hp::Activation self) {
    // The player holds the button for three tries.
    if (hp::Client* client = self.client(); client != nullptr && ++*presses % 3 != 0) {
      client->on_rejected(self.key(), [client, self] { client->activate(self.actor(), self.ability()); });
    }
    correct(self);
  };
  kit.rules.book.ability(std::move(dash));
}

void blocking_roar(Kit& kit) {
  for (const hp::AbilityId id : {kit.rules.dash, kit.rules.leap, kit.rules.bolt}) {
    hp::Ability ability = *kit.rules.book.find(id);
    ability.blocked_by.insert(ability.blocked_by.begin(), kit.rules.roaring);
    kit.rules.book.ability(std::move(ability));
  }
}

void check_after_confirm(Kit& kit) {
  hp::Step correct = kit.rules.book.find(kit.rules.dash)->run;
  rewrite(kit.rules, kit.rules.dash, [&r = kit.rules, correct = std::move(correct)](hp::Activation self) {
    if (self.server() != nullptr && self.peer().value(self.actor(), r.mana) < 75) return self.cancel();
    correct(self);
  });
}

void numbered_clients(Kit& kit) {
  kit.client_name = [count = 0](const std::string&) mutable {
    return "connection-" + std::to_string(++count);
  };
}

}  // namespace hindsight::game::faults

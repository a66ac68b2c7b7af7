// Games that misread what the runtime holds: a slot of target data, or an attribute.

#include "services/game/bugs/faults.hpp"

namespace hindsight::game::faults {
namespace {

// The slam, with a hand-written task in place of the server's half of pick_target.
void rewrite_slam(Rules& r, const hp::Step& await_target) {
  rewrite(r, r.slam, [&r, await_target](hp::Activation self) {
    self.commit();
    if (self.is_controlled()) {
      self.send(hp::Slot::target, aim_slam(r, self.peer()), {});
    } else {
      self.wait_delay(0.2, await_target);
    }
  });
}

}  // namespace

void listen_too_late(Kit& kit) {
  rewrite_slam(kit.rules, [&r = kit.rules](hp::Activation self) {
    const auto land = [&r](hp::Activation aimed, const hp::SlotValue& aim) {
      aimed.consume(hp::Slot::target);
      land_slam(r, aimed, aim);
    };
    self.listen(hp::Slot::target, land, {.timeout = 0.5});
  });
}

void never_consume(Kit& kit) {
  const auto await = [](hp::Activation self, hp::Listener then) {
    self.deliver_stored(self.listen(hp::Slot::target, std::move(then)).value);
  };
  rewrite_slam(kit.rules, [&r = kit.rules, await](hp::Activation self) {
    await(self, [&r, await](hp::Activation aimed, const hp::SlotValue&) {
      // Meant to give the player a chance to aim again. The first aim is still in the slot.
      await(aimed, [&r](hp::Activation again, const hp::SlotValue& aim) { land_slam(r, again, aim); });
    });
  });
}

void base_on_display(Kit& kit) { kit.gauge = &hp::Peer::base; }

}  // namespace hindsight::game::faults

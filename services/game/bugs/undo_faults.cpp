// Games that manage their animations by hand, instead of through Client::predict, and get it wrong.

#include <functional>
#include <memory>

#include "services/game/bugs/faults.hpp"

namespace hindsight::game::faults {
namespace {

using hp::Activation;
using ClientStep = std::function<void(Activation self, hp::Client& client)>;

// An animation that the game starts and stops by itself, and reports as it does.
class Animation {
 public:
  Animation(Rules& rules, Activation self, hp::ActionId action, hp::Key key, hp::Site site = hp::Site::here())
      : screen_(&rules.screen),
        client_(self.client()),
        handle_(client_->record_action(action, self.actor(), key, site)) {
    ++screen_->animations;
  }

  void finish() const { client_->record_action_end(handle_, ActionEnd::finished); }

  void undo() const {
    ++screen_->animations_undone;
    client_->record_action_end(handle_, ActionEnd::rollback);
  }

 private:
  Screen* screen_;
  hp::Client* client_;
  hp::Handle handle_;
};

// The dash, with `animate` in place of its trail. It lasts as long as the trail does.
void rewrite_dash(Rules& r, const ClientStep& animate) {
  rewrite(r, r.dash, [&r, animate](Activation self) {
    if (self.client() != nullptr) {
      animate(self, *self.client());
      self.wait_delay(0.35, &Activation::end);
    }
    self.commit();
    self.apply(r.haste);
  });
}

// The bolt, with `animate` in place of its ghost and scorch.
void rewrite_bolt(Rules& r, const ClientStep& animate) {
  rewrite(r, r.bolt, [&r, animate](Activation self) {
    self.target_under_cursor([&r, animate](Activation aimed, const hp::SlotValue& aim) {
      if (aimed.client() != nullptr) animate(aimed, *aimed.client());
      land_bolt(r, aimed, aim);
    });
    self.commit();
  });
}

}  // namespace

void forgotten_undo(Kit& kit) {
  rewrite_dash(kit.rules, [&r = kit.rules](Activation self, hp::Client&) {
    const Animation trail(r, self, r.dash_trail, self.key());
    // A rejection ends the dash, and this timer with it.
    self.wait_delay(0.3, [trail](Activation) { trail.finish(); });
  });
}

void undo_on_a_timer(Kit& kit) {
  rewrite_bolt(kit.rules, [&r = kit.rules](Activation self, hp::Client& client) {
    const Animation ghost(r, self, r.bolt_ghost, client.key_in_scope());
    self.wait_delay(0.01, [ghost](Activation) { ghost.undo(); });
  });
}

void undo_twice(Kit& kit) {
  rewrite_bolt(kit.rules, [&r = kit.rules](Activation self, hp::Client& client) {
    const hp::Key key = client.key_in_scope();
    const Animation ghost(r, self, r.bolt_ghost, key);
    // A rejected key is acknowledged too. on_resolved would have run it once.
    client.on_rejected(key, [ghost] { ghost.undo(); });
    client.on_caught_up(key, [ghost] { ghost.undo(); });
  });
}

void undo_oldest_first(Kit& kit) {
  rewrite_dash(kit.rules, [&r = kit.rules](Activation self, hp::Client& client) {
    const Animation trail(r, self, r.dash_trail, self.key());
    const Animation scorch(r, self, r.scorch, self.key());
    const auto playing = std::make_shared<std::vector<Animation>>(std::vector{trail, scorch});
    const auto stop_all = [playing](void (Animation::*how)() const) {
      for (const Animation& animation : std::exchange(*playing, {})) (animation.*how)();
    };
    client.on_rejected(self.key(), [stop_all] { stop_all(&Animation::undo); });
    self.wait_delay(0.3, [stop_all](Activation) { stop_all(&Animation::finish); });
  });
}

void unbound_child(Kit& kit) {
  rewrite_dash(kit.rules, [&r = kit.rules](Activation self, hp::Client& client) {
    // This key gets no verdict of its own, but it is rejected along with the dash's.
    const hp::Window window = client.open_window();
    const Animation trail(r, self, r.dash_trail, window.key());
    self.wait_delay(0.3, [trail](Activation) { trail.finish(); });
  });
}

void predict_from_a_timer(Kit& kit) {
  rewrite_dash(kit.rules, [&r = kit.rules](Activation self, hp::Client&) {
    self.wait_delay(0, [&r](Activation later) {
      const Animation trail(r, later, r.dash_trail, later.key());
      if (later.client()->on_resolved(later.key(), [trail] { trail.finish(); }) != hp::Refusal::none)
        trail.finish();
    });
  });
}

void predict_after_catch_up(Kit& kit) {
  rewrite_dash(kit.rules, [&r = kit.rules](Activation self, hp::Client& client) {
    r.animate(self, r.dash_trail);
    client.on_caught_up(self.key(), [&r, self] { Animation(r, self, r.dash_trail, self.key()).finish(); });
  });
}

}  // namespace hindsight::game::faults

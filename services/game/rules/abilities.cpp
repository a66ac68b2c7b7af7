// The arena's abilities, simplest first. Each one's code runs on every side that its policy names: on the
// client its effects are predictions, and on the server the same lines are the real thing.

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>

#include "services/game/rules/rules.hpp"

namespace hindsight::game {
namespace {

using hp::Activation;
using hp::SlotValue;

hp::EffectId mana_cost(Rules& r, const std::string& ability, double mana) {
  return r.book.effect({.name = ability + "_cost", .modifiers = {{r.mana, Op::add, -mana}}});
}

hp::EffectId cooldown(Rules& r, const std::string& ability, double seconds) {
  return r.book.effect({.name = ability + "_cooldown",
                        .duration = seconds,
                        .duration_scaling = {.attribute = r.cooldown_reduction, .per_point = -seconds}});
}

// Predicted, as abilities are by default. If the server says no, the runtime takes back the cost, the
// cooldown, the haste and the trail. It interrupts a channel.
hp::Ability dash(Rules& r) {
  return {.name = "dash",
          .cost = mana_cost(r, "dash", 10),
          .cooldown = cooldown(r, "dash", 0.5),
          .blocked_by = {r.stunned},
          .run =
              [&r](Activation self) {
                self.commit();
                self.apply(r.haste);
                r.animate(self, r.dash_trail);
                self.end();
              },
          .cancels = {r.channel}};
}

// Free and instant, so it needs no object, and a player can have any number in flight.
hp::Ability jab(Rules& r) {
  return {.name = "jab",
          .instancing = Instancing::non_instanced,
          .blocked_by = {r.stunned},
          .run = [&r](Activation self) {
            self.apply(r.jab_swing);
            self.end();
          }};
}

// The server never hears of it.
hp::Ability emote() {
  return {.name = "emote", .policy = NetPolicy::local_only, .run = [](Activation self) {
            self.wait_delay(0.3, &Activation::end);
          }};
}

// Damage over time cannot be predicted, so the client only asks.
hp::Ability poison(Rules& r) {
  return {.name = "poison",
          .policy = NetPolicy::server_only,
          .instancing = Instancing::non_instanced,
          .cooldown = cooldown(r, "poison", 1),
          .blocked_by = {r.stunned, r.roaring},
          .run = [&r](Activation self) {
            self.commit();
            self.apply(r.venom, kOgre);
            self.end();
          }};
}

// The server starts it, and the client follows. The client learns late that it has begun, so it blocks only
// the poison, which is not predicted.
hp::Ability roar(Rules& r) {
  return {.name = "roar",
          .policy = NetPolicy::server_initiated,
          .cooldown = cooldown(r, "roar", 1.2),
          .blocked_by = {r.stunned},
          .run =
              [&r](Activation self) {
                self.commit();
                if (self.server() != nullptr) self.apply(r.roared);
                // A timer is outside every window. Sync opens one on both sides, so the client can predict
                // again.
                self.wait_delay(0.2, [&r](Activation waited) {
                  waited.sync([&r](Activation synced) {
                    synced.apply(r.calm);
                    synced.end();
                  });
                });
              },
          .cancelled_by = hp::Authority::server};
}

// The client picks what is under the cursor, and the server waits to be told. Several can be in the air.
hp::Ability bolt(Rules& r) {
  return {.name = "bolt",
          .instancing = Instancing::per_execution,
          .cost = mana_cost(r, "bolt", 8),
          .cooldown = cooldown(r, "bolt", 0.2),
          .blocked_by = {r.stunned},
          .run = [&r](Activation self) {
            self.commit();
            self.target_under_cursor([&r](Activation aimed, const SlotValue& aim) {
              r.animate(aimed, r.bolt_ghost);
              r.animate(aimed, r.scorch);
              land_bolt(r, aimed, aim);
            });
          }};
}

// It is held down, and a longer hold makes it stronger and makes it last.
hp::Ability shield(Rules& r) {
  const auto raise = [&r](Activation self, const SlotValue& input) {
    // The charge is the client's word, so it is kept within what a player can reach.
    const double charge = std::clamp<double>(input.vector.x, 0, 1);
    self.apply(r.shielded, self.actor(), {.magnitude = 1 + charge, .duration = 0.6 + charge});
    self.end();
  };
  return {.name = "shield",
          .cost = mana_cost(r, "shield", 12),
          .cooldown = cooldown(r, "shield", 0.8),
          .blocked_by = {r.stunned},
          .run =
              [raise](Activation self) {
                self.commit();
                self.wait_input_release(raise);
              },
          .tags = {r.channel}};
}

// An ability with state is a class. This one roots the hero for three pulses, each stronger than the last.
// The client's end may overtake the server's timers, and every pulse still lands.
class Mend final : public hp::Instance {
 public:
  explicit Mend(Rules& rules) : rules_(rules) {}

  void run(Activation self) override {
    pulses_ = 0;
    self.commit();
    self.apply(rules_.rooted);
    rules_.animate(self, rules_.chant);
    await_pulse(self);
  }

 private:
  void await_pulse(Activation self) {
    self.wait_delay(0.2,
                    [this](Activation waited) { waited.sync([this](Activation synced) { pulse(synced); }); });
  }

  void pulse(Activation self) {
    self.apply(rules_.bulwark, self.actor(), ++pulses_);
    pulses_ == 3 ? self.end() : await_pulse(self);
  }

  Rules& rules_;
  int pulses_ = 0;
};

hp::Ability mend(Rules& r) {
  return {.name = "mend",
          .cost = mana_cost(r, "mend", 4),
          .blocked_by = {r.stunned},
          .make = [&r] { return std::make_unique<Mend>(r); },
          .cost_values =
              [&r](const hp::Peer& peer, hp::ActorId hero) {
                return hp::Values{.magnitude = std::sqrt(peer.level(hero, r.mend))};
              },
          .tags = {r.channel}};
}

// Nobody presses it. The server sends an event for each wound, and this gives part of it back.
hp::Ability riposte(Rules& r) {
  return {.name = "riposte",
          .policy = NetPolicy::server_only,
          .cooldown = cooldown(r, "riposte", 1),
          .run =
              [&r](Activation self) {
                const hp::GameEvent hit = self.event();
                self.commit();
                self.apply(r.wound, hit.instigator, {.amounts = {-hit.magnitude / 2}});
                self.end();
              },
          .triggered_by = {r.hurt}};
}

// The client aims at once. The server listens only when the hero has come down, and finds the data waiting.
hp::Ability slam(Rules& r) {
  const auto aim = [&r](Activation self) {
    self.pick_target([&] { return aim_slam(r, self.peer()); },
                     [&r](Activation aimed, const SlotValue& value) { land_slam(r, aimed, value); });
  };
  return {.name = "slam",
          .instancing = Instancing::per_execution,
          .cost = mana_cost(r, "slam", 5),
          .required = {r.in_air},
          .run = [aim](Activation self) {
            self.commit();
            if (self.is_controlled()) return aim(self);
            self.wait_delay(0.2, aim);
          }};
}

// The slam's key depends on the leap's: if the leap is rejected, both are undone.
hp::Ability leap(Rules& r) {
  return {.name = "leap",
          .cost = mana_cost(r, "leap", 10),
          .cooldown = cooldown(r, "leap", 0.8),
          .blocked_by = {r.stunned},
          .run = [&r](Activation self) {
            self.commit();
            self.apply(r.airborne);
            r.animate(self, r.leap_arc);
            self.chain(r.slam);
            self.end();
          }};
}

// The client predicts the removal, and gets its ailments back if the server disagrees. The hero is then
// immune for a while, and hidden from the other players. The cost is paid before the exertion,
// which could leave the server too little to pay with after it had said yes.
hp::Ability cleanse(Rules& r) {
  return {.name = "cleanse",
          .cost = mana_cost(r, "cleanse", 10),
          .required = {r.slow},
          .run = [&r](Activation self) {
            self.commit();
            self.apply(r.exertion);
            self.peer().dispel(self.actor(), r.ailment);
            self.apply(r.ward);
            self.apply(r.smoke);
            self.end();
          }};
}

// The ogre's. The server's own actors activate and aim directly, with nothing to predict.
hp::Ability stomp(Rules& r) {
  const auto land = [&r](Activation self, const SlotValue& aim) {
    const hp::ActorId hero = std::get<hp::Hit>(aim.targets.front()).actor;
    for (const hp::EffectId effect : {r.wound, r.stun, r.slowed}) self.apply(effect, hero);
    if (self.peer().has_tag(self.actor(), r.enraged)) self.apply(r.mana_burn, hero);
    self.peer().cancel_tagged(hero, r.channel);
    r.animate(self, r.ogre_stamp);
    // It is local only, so this is forwarded to the hero's client.
    self.peer().activate(hero, r.emote);
    self.end();
  };
  return {.name = "stomp", .run = [land](Activation self) { self.target_under_cursor(land); }};
}

}  // namespace

// Target data is well formed, but a client can send any kinds and name any actor. Only the ogre may be hit.
void land_bolt(Rules& rules, Activation self, const SlotValue& aim) {
  self.apply(rules.bolt_flash);
  self.apply(rules.momentum);
  if (self.server() == nullptr) return;
  const auto* hit = aim.targets.empty() ? nullptr : std::get_if<hp::Hit>(&aim.targets.front());
  if (hit != nullptr && hit->actor == kOgre) self.apply(rules.wound, kOgre, {.place = hit->point});
  self.end();
}

SlotValue aim_slam(const Rules& rules, const hp::Peer& peer) {
  const char force = peer.has_tag(kOgre, rules.enraged) ? 3 : 1;
  return {
      .targets = {hp::Location{{2, 0, 4}}, hp::ActorList{{kOgre}}, hp::CustomTarget{rules.force, {force}}}};
}

void land_slam(Rules& rules, Activation self, const SlotValue& aim) {
  if (self.server() == nullptr) return;
  double force = 1;
  bool hits_ogre = false;
  for (const hp::Target& target : aim.targets) {
    if (const auto* custom = std::get_if<hp::CustomTarget>(&target)) force = custom->bytes.front();
    if (const auto* list = std::get_if<hp::ActorList>(&target))
      hits_ogre = std::ranges::count(list->actors, kOgre) != 0;
  }
  if (hits_ogre) self.apply(rules.wound, kOgre, force);
  self.end();
}

void define_abilities(Rules& r) {
  r.dash = r.book.ability(dash(r));
  r.jab = r.book.ability(jab(r));
  r.emote = r.book.ability(emote());
  r.poison = r.book.ability(poison(r));
  r.roar = r.book.ability(roar(r));
  r.bolt = r.book.ability(bolt(r));
  r.shield = r.book.ability(shield(r));
  r.slam = r.book.ability(slam(r));
  r.leap = r.book.ability(leap(r));
  r.cleanse = r.book.ability(cleanse(r));
  r.mend = r.book.ability(mend(r));
  r.riposte = r.book.ability(riposte(r));
  r.stomp = r.book.ability(stomp(r));
}

}  // namespace hindsight::game

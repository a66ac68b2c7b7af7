#pragma once

#include <cstdint>

#include "prediction/effects/world.hpp"
#include "prediction/keys/key_ledger.hpp"

namespace hindsight::prediction::detail {

// Decides which of the effects that a client knows of the game sees. It hides those that have run out by the
// client's clock, and those whose removal is predicted. Whoever changes Actor::known then calls update().
class EffectView {
 public:
  EffectView(const Rulebook& rules, Journal& journal, World& world, KeyLedger& keys, const double& now)
      : rules_(rules), journal_(journal), world_(world), keys_(keys), now_(now) {}

  void update(Actor& actor);
  // These two add and take back one prediction, and do any update that it calls for.
  void predict(Actor& actor, KnownEffect&& prediction, Site site);
  void roll_back(Actor& actor, Handle prediction);

  // Forgets the effects that match, and takes them off the actor.
  template <class Predicate>
  void forget_if(Actor& actor, RemovalCause cause, Predicate matches) {
    for (KnownEffect& known : actor.known) {
      if (matches(known)) take_off(actor, known, cause);
    }
    std::erase_if(actor.known, matches);
  }

 private:
  bool is_resolved(std::uint16_t key) const;
  // Whether it only waits for its turn to be forgotten.
  bool is_spent(const KnownEffect& known) const;
  bool has_run_out(const KnownEffect& known, double until) const;
  double refreshed_end(const Actor& actor, std::size_t index) const;
  void push_out_stacks(Actor& actor, const KnownEffect& newest);
  void put_on(Actor& actor, KnownEffect& known, Site site);
  void take_off(Actor& actor, KnownEffect& known, RemovalCause cause);

  const Rulebook& rules_;
  Journal& journal_;
  World& world_;
  KeyLedger& keys_;
  const double& now_;
};

inline bool is_prediction(const KnownEffect& known) { return known.effect.origin == Origin::predicted; }

}  // namespace hindsight::prediction::detail

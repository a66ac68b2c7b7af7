#include "replay/model/activations.hpp"

#include "schemas/error.hpp"

namespace hindsight::replay {

Activation* Activations::find_running(ActivationId& id) {
  const auto try_as = [&](Name client, Key key) -> Activation* {
    const ActivationId candidate{id.actor, id.ability, client, key};
    Activation* found = find_in(activations_, candidate.tuple());
    if (found == nullptr || found->running == 0) return nullptr;
    id = candidate;
    return found;
  };
  if (Activation* exact = try_as(id.client, id.key)) return exact;

  const Ability* known = find_ability(id.actor, id.ability);
  if (known == nullptr || known->running == 0) return nullptr;
  return try_as(id.client && known->last_client ? id.client : known->last_client,
                id.key != 0 ? id.key : known->last_key);
}

Activation& Activations::start(const ActivationId& id, Ability& ability, Seq seq) {
  ++ability.running;
  ability.last_started = seq;
  ability.last_client = id.client;
  ability.last_key = id.key;
  Activation& activation = activations_[id.tuple()];
  ++activation.running;
  activation.started = seq;
  return activation;
}

void Activations::end(const ActivationId& id, Ability& ability, Seq seq) {
  --ability.running;
  ability.last_ended = seq;
  ability.last_ended_key = id.key;
  const auto found = activations_.find(id.tuple());
  if (--found->second.running == 0) activations_.erase(found);
}

Activation& Activations::hold(const ActivationId& id, KeyIndex newest) {
  expire(id, newest);
  Activation& activation = activations_[id.tuple()];
  activation.touched = newest;
  return activation;
}

void Activations::expire(const ActivationId& id, KeyIndex newest) {
  const auto found = activations_.find(id.tuple());
  if (found != activations_.end() && found->second.running == 0 &&
      newest - found->second.touched > kHalfLap) {
    activations_.erase(found);
  }
}

Slot& slot_of(Activation& activation, Name name) {
  if (name.text() == "target") name = {};
  for (Slot& slot : activation.slots) {
    if (slot.name == name) return slot;
  }
  if (activation.slots.size() == kMaxItemsPerKey) {
    throw Error("an activation has more than {} data slots", kMaxItemsPerKey);
  }
  return activation.slots.emplace_back(Slot{.name = name});
}

}  // namespace hindsight::replay

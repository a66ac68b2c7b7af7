#include "replay/keys/model/activations.hpp"

#include <cassert>

#include "replay/check/source_stream.hpp"

namespace hindsight::replay {

namespace {

KeyIndex newest_key_of(Name client, const NameMap<KeyClock>& clocks) {
  const KeyClock* clock = find_in(clocks, client);
  return clock != nullptr ? clock->newest() : 0;
}

bool has_expired(const NameTuple& id, const Activation& activation, const NameMap<KeyClock>& clocks) {
  return activation.running == 0 && newest_key_of(id.third, clocks) - activation.touched > kHalfLap;
}

}  // namespace

Ability& Activations::ability(Name actor, Name ability) {
  if (Ability* known = find_in(abilities_, NameTuple{actor, ability})) return *known;
  if (abilities_purge_.is_due(abilities_)) forget_idle_abilities();
  abilities_of_[actor].push_back(ability);
  return abilities_[{actor, ability}];
}

void Activations::forget_idle_abilities() {
  abilities_purge_.when_due(abilities_, [this](const auto& entry) {
    const Ability& ability = entry.second;
    const bool ended_lately =
        ability.last_end_number != 0 && ends_ - ability.last_end_number < kEndsRemembered;
    return ability.granted == 0 && ability.running == 0 && !ended_lately;
  });
  abilities_of_.clear();
  for (const auto& [id, ability] : abilities_) abilities_of_[id.first].push_back(id.second);
}

std::vector<ActivationId> Activations::running_on(Name actor) const {
  std::vector<ActivationId> ids;
  if (const auto* names = find_in(abilities_of_, actor)) {
    for (const Name name : *names) {
      for (const auto& [client, key] : find_ability(actor, name)->runs)
        ids.push_back({actor, name, client, key});
    }
  }
  return ids;
}

std::vector<ActivationId> Activations::running_for(std::optional<Name> client) const {
  std::vector<ActivationId> ids;
  for (const auto& [id, activation] : activations_) {
    if (activation.running != 0 && id.third == client.value_or(id.third))
      ids.push_back({id.first, id.second, id.third, static_cast<Key>(id.number)});
  }
  return ids;
}

void Activations::forget_actor(Name actor) {
  assert(running_on(actor).empty());
  const auto found = abilities_of_.find(actor);
  if (found == abilities_of_.end()) return;
  for (const Name ability : found->second) abilities_.erase({actor, ability});
  abilities_of_.erase(found);
}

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
  if (activation.running++ == 0) {
    activation.place_in_runs = ability.runs.size();
    ability.runs.emplace_back(id.client, id.key);
  }
  activation.started = seq;
  return activation;
}

void Activations::end(const ActivationId& id, Ability& ability, Seq seq) {
  --ability.running;
  ability.last_ended = seq;
  ability.last_end_number = ++ends_;
  ability.last_ended_key = id.key;
  const auto found = activations_.find(id.tuple());
  assert(found != activations_.end() && found->second.running != 0);
  if (--found->second.running != 0) return;

  const std::size_t place = found->second.place_in_runs;
  const auto [client, key] = ability.runs[place] = ability.runs.back();
  ability.runs.pop_back();
  if (place != ability.runs.size())
    activations_.at({id.actor, id.ability, client, key}).place_in_runs = place;
  activations_.erase(found);
}

Activation& Activations::hold(const ActivationId& id, const NameMap<KeyClock>& clocks) {
  expire(id, clocks);
  purge_.when_due(activations_,
                  [&](const auto& entry) { return has_expired(entry.first, entry.second, clocks); });
  Activation& activation = activations_[id.tuple()];
  activation.touched = newest_key_of(id.client, clocks);
  return activation;
}

void Activations::expire(const ActivationId& id, const NameMap<KeyClock>& clocks) {
  const auto found = activations_.find(id.tuple());
  if (found != activations_.end() && has_expired(found->first, found->second, clocks))
    activations_.erase(found);
}

Slot& slot_of(Activation& activation, Name name) {
  if (name.text() == "target") name = {};
  for (Slot& slot : activation.slots) {
    if (slot.name == name) return slot;
  }
  if (activation.slots.size() == kMaxItemsPerKey) {
    throw PastLimit("an activation has more than {} data slots", kMaxItemsPerKey);
  }
  return activation.slots.emplace_back(Slot{.name = name});
}

}  // namespace hindsight::replay

#include "replay/state/source_state.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string_view>
#include <variant>

#include "base/error/error.hpp"
#include "base/terminal/first_few.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {

namespace {

using ActorStates = std::map<std::string_view, ActorState>;

std::optional<double> limit_if_set(double limit) {
  return std::isfinite(limit) ? std::optional(limit) : std::nullopt;
}

void add_attributes_and_tags(ActorState& state, const Actor& actor) {
  for (const auto& [name, attribute] : actor.attributes)
    state.attributes.push_back(state_of(name, attribute));
  std::sort(state.attributes.begin(), state.attributes.end(),
            [](auto& a, auto& b) { return a.name < b.name; });
  for (const auto& entry : actor.tags()) state.tags.emplace_back(entry.first.text());
  std::sort(state.tags.begin(), state.tags.end());
}

void add_abilities(ActorState& state, const Activations& activations, Name actor) {
  for (const ActivationId& id : activations.running_on(actor)) {
    const Activation& activation = *activations.find(id);
    state.abilities.insert(
        state.abilities.end(), activation.running,
        {std::string(id.ability.text()), id.key, activation.server_key, activation.started});
  }
  std::ranges::sort(state.abilities, {}, &ActivationState::since);
}

// One actor, without its effects and actions or their part in its attributes.
ActorState bare_actor(const SourceModel& model, Name actor) {
  ActorState state{std::string(actor.text()), {}, {}, {}, {}, {}};
  if (const Actor* known = find_in(model.actors(), actor)) add_attributes_and_tags(state, *known);
  add_abilities(state, model.activations(), actor);
  return state;
}

void add_side_effect(SourceState& state, ActorStates& actors, const SideEffect& live) {
  const SideEffectState entry = state_of(live);
  if (!live.actor) {
    state.actions.push_back(entry);
    return;
  }
  ActorState& actor = actors[live.actor.text()];
  (live.is_action ? actor.actions : actor.effects).push_back(entry);
  for (const Modifier& modifier : live.modifiers) {
    const auto attribute =
        std::partition_point(actor.attributes.begin(), actor.attributes.end(),
                             [&](auto& each) { return each.name < modifier.attribute.text(); });
    attribute->contributions.push_back({live.handle, entry.name, live.origin, modifier.op, modifier.value});
  }
}

}  // namespace

std::vector<Key> waiting_keys(const KeyTable& table) {
  std::vector<Key> keys(table.waiting().begin(), table.waiting().end());
  std::ranges::sort(keys, {}, [&](Key key) { return table.find(key)->issued; });
  return keys;
}

bool may_change_actors(const SourceModel& model, const EventBody& body) {
  // A catch-up changes an actor only by making a predicted stack the server's.
  if (std::holds_alternative<event::KeyCaughtUp>(body)) return model.has_had_stacks();
  return !class_of(body).stateless;
}

SourceState state_of(const SourceModel& model) {
  SourceState state = actors_of(model);
  state.pending_keys = waiting_keys(model.keys());
  return state;
}

void keep_actors(std::initializer_list<SourceState*> states, std::span<const std::string> names) {
  if (names.empty()) return;
  std::set<std::string> all;
  for (SourceState* state : states) {
    for (const ActorState& actor : state->actors) all.insert(actor.name);
    std::erase_if(state->actors, [&](const ActorState& actor) {
      return std::ranges::find(names, actor.name) == names.end();
    });
    state->actions.clear();
  }
  for (const std::string& name : names) {
    if (all.contains(name)) continue;
    throw Error("there is no actor {} at that point; {}", in_quotes(name),
                all.empty() ? "there are none" : "the actors are " + first_few(all));
  }
}

SideEffectState state_of(const SideEffect& live) {
  return {live.handle, std::string(live.name.text()), live.origin, live.key, live.server_key, live.applied};
}

AttributeState state_of(Name name, const Attribute& attribute) {
  const Attribute::Base& base = attribute.base();
  return {std::string(name.text()), base.value, attribute.current(), base.recorded, limit_if_set(base.min),
          limit_if_set(base.max),   {}};
}

SourceState actors_of(const SourceModel& model) {
  const SourceStatus& status = model.status();
  SourceState state{std::string(model.name().text()),
                    status.seq,
                    status.frame,
                    status.time,
                    status.partial,
                    {},
                    {},
                    {},
                    status.past_limit};
  ActorStates actors;
  const auto add = [&](Name actor) {
    if (!actors.contains(actor.text())) actors.emplace(actor.text(), bare_actor(model, actor));
  };
  for (const auto& [name, actor] : model.actors()) add(name);
  for (const auto& [id, activation] : model.activations().all()) {
    if (activation.running != 0) add(id.first);
  }
  for (const SideEffect* live : model.side_effects().oldest_first()) add_side_effect(state, actors, *live);
  for (auto& [name, actor] : actors) {
    actor.name = name;
    state.actors.push_back(std::move(actor));
  }
  return state;
}

}  // namespace hindsight::replay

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
  for (const auto& [name, attribute] : actor.attributes) {
    const Attribute::Base& base = attribute.base();
    state.attributes.push_back({std::string(name.text()),
                                base.value,
                                attribute.current(),
                                base.recorded,
                                limit_if_set(base.min),
                                limit_if_set(base.max),
                                {}});
  }
  std::sort(state.attributes.begin(), state.attributes.end(),
            [](auto& a, auto& b) { return a.name < b.name; });
  for (const auto& entry : actor.tags()) state.tags.emplace_back(entry.first.text());
  std::sort(state.tags.begin(), state.tags.end());
}

void add_side_effect(SourceState& state, ActorStates& actors, const SideEffect& live) {
  const SideEffectState entry{
      live.handle, std::string(live.name.text()), live.origin, live.key, live.server_key, live.applied};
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

std::vector<Key> waiting_keys(const KeyTable& table) {
  std::vector<Key> keys(table.waiting().begin(), table.waiting().end());
  std::ranges::sort(keys, {}, [&](Key key) { return table.find(key)->issued; });
  return keys;
}

}  // namespace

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

SourceState actors_of(const SourceModel& model, Name only) {
  const auto wanted = [only](Name actor) { return !only || actor == only; };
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
  for (const auto& [name, actor] : model.actors()) {
    if (wanted(name)) add_attributes_and_tags(actors[name.text()], actor);
  }
  for (const SideEffect* live : model.side_effects().oldest_first()) {
    if (wanted(live->actor)) add_side_effect(state, actors, *live);
  }
  for (const auto& [id, activation] : model.activations().all()) {
    if (!wanted(id.first)) continue;
    for (std::uint64_t run = 0; run < activation.running; ++run) {
      actors[id.first.text()].abilities.push_back({std::string(id.second.text()), static_cast<Key>(id.number),
                                                   activation.server_key, activation.started});
    }
  }
  for (auto& [name, actor] : actors) {
    actor.name = name;
    std::sort(actor.abilities.begin(), actor.abilities.end(),
              [](auto& a, auto& b) { return a.since < b.since; });
    state.actors.push_back(std::move(actor));
  }
  return state;
}

}  // namespace hindsight::replay

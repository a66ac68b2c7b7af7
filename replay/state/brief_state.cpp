#include "replay/state/brief_state.hpp"

#include <algorithm>
#include <variant>

namespace hindsight::replay {
namespace {

// Where the last `count` entries of a map begin.
template <class Map>
auto newest(const Map& map, std::size_t count) {
  return std::prev(map.end(), static_cast<std::ptrdiff_t>(std::min(map.size(), count)));
}

template <class Maps, class Outer, class Inner>
void erase_nested(Maps& maps, const Outer& outer, const Inner& inner) {
  const auto found = maps.find(outer);
  found->second.erase(inner);
  if (found->second.empty()) maps.erase(found);
}

// Calls `list` with the first entries that pass `is_there`, and erases those that it meets that do not.
void list_first(ActorState& state, std::string_view kind, auto& by_name, auto is_there, auto list) {
  std::size_t listed = 0;
  for (auto each = by_name.begin(); each != by_name.end();) {
    if (!is_there(each->second)) {
      each = by_name.erase(each);
    } else if (listed++ == BriefState::kMostNames) {
      return state.cut_kinds.push_back(kind);
    } else {
      list((each++)->second);
    }
  }
}

}  // namespace

void BriefState::move_to(const SourceModel& model) {
  model_ = &model;
  if (std::exchange(followed_, model.status().seq) != model.status().seq) refile_all();
}

void BriefState::refile_all() {
  filed_.clear();
  lists_.clear();
  for (const SideEffect* live : model_->side_effects().oldest_first()) file(*live);
  candidates_.clear();
  for (const auto& [name, actor] : model_->actors()) {
    Candidates& candidates = candidates_[name];
    for (const auto& [attribute, value] : actor.attributes)
      candidates.attributes[attribute.text()] = attribute;
    for (const auto& [tag, holders] : actor.tags()) candidates.tags[tag.text()] = tag;
  }
  for (const ActivationId& id : model_->activations().running_for(std::nullopt)) add_candidate(id);
}

void BriefState::add_candidate(const ActivationId& id) {
  if (const Activation* activation = model_->activations().find(id))
    candidates_[id.actor].activations[id.ability.text()][activation->started] = id;
}

void BriefState::add_candidates(const EventBody& body) {
  if (const auto* applied = std::get_if<event::EffectApplied>(&body)) {
    Candidates& candidates = candidates_[applied->actor];
    for (const Modifier& each : applied->modifiers)
      candidates.attributes[each.attribute.text()] = each.attribute;
    for (const Name tag : applied->tags) candidates.tags[tag.text()] = tag;
  } else if (const auto* changed = std::get_if<event::AttributeChanged>(&body)) {
    candidates_[changed->actor].attributes[changed->attribute.text()] = changed->attribute;
  } else if (const auto* tagged = std::get_if<event::TagsChanged>(&body)) {
    for (const Name tag : tagged->added) candidates_[tagged->actor].tags[tag.text()] = tag;
  } else if (const auto* started = std::get_if<event::AbilityStarted>(&body)) {
    add_candidate({started->actor, started->ability, started->client, started->key});
  }
}

void BriefState::file(const SideEffect& live) {
  Filed& filed = filed_[live.handle] = {live.actor, live.name, live.is_action, live.applied};
  Lists& lists = lists_[live.actor];
  lists.of_kind(live.is_action)[live.name.text()][live.applied] = live.handle;
  for (const Modifier& modifier : live.modifiers) {
    lists.contributions[modifier.attribute.text()][{live.applied, filed.attributes.size()}] = live.handle;
    filed.attributes.push_back(modifier.attribute);
  }
}

void BriefState::unfile(Handle handle) {
  const auto node = filed_.extract(handle);
  if (node.empty()) return;
  const Filed& filed = node.mapped();
  Lists& lists = lists_[filed.actor];
  erase_nested(lists.of_kind(filed.is_action), filed.name.text(), filed.applied);
  for (std::size_t place = 0; place < filed.attributes.size(); ++place)
    erase_nested(lists.contributions, filed.attributes[place].text(), std::pair(filed.applied, place));
  if (lists.effects.empty() && lists.actions.empty()) lists_.erase(filed.actor);
}

void BriefState::refile(Handle handle) {
  unfile(handle);
  if (const SideEffect* live = model_->side_effects().find(handle)) file(*live);
}

void BriefState::refile_all_on(Name actor) {
  const Lists* lists = find_in(lists_, actor);
  if (lists == nullptr) return;
  std::vector<Handle> handles;
  for (const Namesakes* kind : {&lists->effects, &lists->actions}) {
    for (const auto& [name, namesakes] : *kind) {
      for (const auto& [applied, handle] : namesakes) handles.push_back(handle);
    }
  }
  for (const Handle handle : handles) refile(handle);
}

void BriefState::follow(const EventBody& body) {
  followed_ = model_->status().seq;
  add_candidates(body);
  std::visit(
      [this](const auto& each) {
        if constexpr (requires { each.handle; }) refile(each.handle);
      },
      body);
  // The ends of actors and of worlds take side effects with them, and do not name them.
  if (const auto* destroyed = std::get_if<event::ActorDestroyed>(&body)) refile_all_on(destroyed->actor);
  if (filed_.size() != model_->side_effects().size()) refile_all_on({});
  if (filed_.size() != model_->side_effects().size()) refile_all();
}

void BriefState::list_attributes(ActorState& state, const Actor& actor, Candidates& candidates,
                                 const Lists* lists) const {
  const auto is_there = [&](Name name) { return actor.attributes.contains(name); };
  list_first(state, "attribute", candidates.attributes, is_there, [&](Name name) {
    AttributeState& attribute = state.attributes.emplace_back(state_of(name, actor.attributes.at(name)));
    const auto* all = lists != nullptr ? find_in(lists->contributions, name.text()) : nullptr;
    if (all == nullptr) return;
    for (auto each = newest(*all, kMostContributions); each != all->end(); ++each) {
      const SideEffect& effect = *model_->side_effects().find(each->second);
      const Modifier& modifier = effect.modifiers[each->first.second];
      attribute.contributions.push_back(
          {effect.handle, std::string(effect.name.text()), effect.origin, modifier.op, modifier.value});
    }
    attribute.older_contributions = all->size() - attribute.contributions.size();
  });
}

void BriefState::list_abilities(ActorState& state, Candidates& candidates) const {
  using Runs = std::map<Seq, ActivationId>;
  const Activations& all = model_->activations();
  // Gives the newest run before `end` that goes on, and erases those that it meets that do not.
  const auto running_before = [&](Runs& runs, Runs::iterator end) {
    while (end != runs.begin()) {
      const auto run = std::prev(end);
      const Activation* activation = all.find(run->second);
      if (activation != nullptr && activation->running != 0 && activation->started == run->first) return run;
      runs.erase(run);
    }
    return runs.end();
  };
  const auto is_there = [&](Runs& runs) { return running_before(runs, runs.end()) != runs.end(); };
  list_first(state, "ability", candidates.activations, is_there, [&](Runs& runs) {
    const ActivationId newest_id = runs.rbegin()->second;
    std::vector<ActivationState> listed;  // Newest first.
    for (auto run = std::prev(runs.end()); run != runs.end() && listed.size() < kListedOfOneName;
         run = running_before(runs, run)) {
      const ActivationId& id = run->second;
      const Activation& activation = *all.find(id);
      listed.insert(listed.end(), std::min<std::size_t>(activation.running, kListedOfOneName - listed.size()),
                    {std::string(id.ability.text()), id.key, activation.server_key, activation.started});
    }
    listed.back().older = all.find_ability(newest_id.actor, newest_id.ability)->running - listed.size();
    state.abilities.insert(state.abilities.end(), listed.rbegin(), listed.rend());
  });
}

ActorState BriefState::actor(Name name) {
  ActorState state{std::string(name.text()), {}, {}, {}, {}, {}};
  Lists* lists = find_in(lists_, name);
  Candidates& candidates = candidates_[name];
  if (const Actor* actor = model_->find_actor(name)) {
    list_attributes(state, *actor, candidates, lists);
    list_first(
        state, "tag", candidates.tags, [&](Name tag) { return actor->tags().contains(tag); },
        [&](Name tag) { state.tags.emplace_back(tag.text()); });
  }
  list_abilities(state, candidates);
  if (lists == nullptr) return state;
  for (const bool is_action : {false, true}) {
    std::vector<SideEffectState>& list = is_action ? state.actions : state.effects;
    const auto is_there = [](const auto& /*namesakes*/) { return true; };
    list_first(state, is_action ? "action" : "effect", lists->of_kind(is_action), is_there,
               [&](const auto& namesakes) {
                 std::size_t older = namesakes.size() - std::min(namesakes.size(), kListedOfOneName);
                 for (auto each = newest(namesakes, kListedOfOneName); each != namesakes.end(); ++each)
                   list.emplace_back(state_of(*model_->side_effects().find(each->second))).older =
                       std::exchange(older, 0);
               });
  }
  return state;
}

std::vector<Name> BriefState::actors() const {
  std::vector<Name> names;
  for (const auto& [name, actor] : model_->actors()) names.push_back(name);
  for (const auto& [name, lists] : lists_) names.push_back(name);
  for (const auto& [id, activation] : model_->activations().all()) names.push_back(id.first);
  make_set(names);
  return names;
}

}  // namespace hindsight::replay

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

}  // namespace

void BriefState::move_to(const SourceModel& model) {
  model_ = &model;
  if (std::exchange(followed_, model.status().seq) != model.status().seq) refile_all();
}

void BriefState::refile_all() {
  filed_.clear();
  lists_.clear();
  for (const SideEffect* live : model_->side_effects().oldest_first()) file(*live);
}

void BriefState::file(const SideEffect& live) {
  Filed& filed = filed_[live.handle] = {live.actor, live.name, live.is_action, live.applied};
  Lists& lists = lists_[live.actor];
  lists.namesakes[{live.is_action, live.name.text()}][live.applied] = live.handle;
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
  erase_nested(lists.namesakes, std::pair(filed.is_action, filed.name.text()), filed.applied);
  for (std::size_t place = 0; place < filed.attributes.size(); ++place)
    erase_nested(lists.contributions, filed.attributes[place].text(), std::pair(filed.applied, place));
  if (lists.namesakes.empty()) lists_.erase(filed.actor);
}

void BriefState::refile(Handle handle) {
  unfile(handle);
  if (const SideEffect* live = model_->side_effects().find(handle)) file(*live);
}

void BriefState::refile_all_on(Name actor) {
  const Lists* lists = find_in(lists_, actor);
  if (lists == nullptr) return;
  std::vector<Handle> handles;
  for (const auto& [name, namesakes] : lists->namesakes) {
    for (const auto& [applied, handle] : namesakes) handles.push_back(handle);
  }
  for (const Handle handle : handles) refile(handle);
}

void BriefState::follow(const EventBody& body) {
  followed_ = model_->status().seq;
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

ActorState BriefState::actor(Name name) const {
  ActorState state = bare_actor(*model_, name);
  const Lists* lists = find_in(lists_, name);
  if (lists == nullptr) return state;
  const SideEffects& live = model_->side_effects();
  for (const auto& [kind_and_name, namesakes] : lists->namesakes) {
    std::vector<SideEffectState>& list = kind_and_name.first ? state.actions : state.effects;
    std::size_t older = namesakes.size() - std::min(namesakes.size(), kListedOfOneName);
    for (auto each = newest(namesakes, kListedOfOneName); each != namesakes.end(); ++each)
      list.emplace_back(state_of(*live.find(each->second))).older = std::exchange(older, 0);
  }
  for (AttributeState& attribute : state.attributes) {
    const auto* all = find_in(lists->contributions, std::string_view(attribute.name));
    if (all == nullptr) continue;
    for (auto each = newest(*all, kMostContributions); each != all->end(); ++each) {
      const SideEffect& effect = *live.find(each->second);
      const Modifier& modifier = effect.modifiers[each->first.second];
      attribute.contributions.push_back(
          {effect.handle, std::string(effect.name.text()), effect.origin, modifier.op, modifier.value});
    }
    attribute.older_contributions = all->size() - attribute.contributions.size();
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

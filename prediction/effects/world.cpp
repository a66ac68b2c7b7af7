#include "prediction/effects/world.hpp"

#include <algorithm>
#include <utility>

#include "prediction/actors/attribute_math.hpp"

namespace hindsight::prediction::detail {

Actor* World::find(ActorId id) {
  const auto found = actors_.find(id);
  return found != actors_.end() && found->second.alive ? &found->second : nullptr;
}

Actor& World::spawn(ActorId id, std::string_view name) {
  Actor& actor = actors_[id];
  actor = Actor{.id = id,
                .name = name.empty() ? std::to_string(static_cast<std::uint32_t>(id)) : std::string(name)};
  actor.label = journal_.intern(actor.name);
  actor.bases.resize(rules_.all<Attribute>().size());
  actor.versions.bases.resize(actor.bases.size());
  return actor;
}

void World::despawn(Actor& actor) {
  // That one event stands for all that the actor had.
  journal_.destroyed(actor);
  while (!actor.effects.empty()) switch_cues(actor, take_at(actor, 0), CuePhase::removed);
  actor.loose_tags.clear();
  actor.activities.clear();
  actor.known.clear();
  mark_if_watched(actor);
  actor.alive = false;
  has_dead_ = true;
}

void World::erase_despawned() {
  if (std::exchange(has_dead_, false))
    std::erase_if(actors_, [](const auto& entry) { return !entry.second.alive; });
}

void World::set_base(Actor& actor, AttributeId attribute, double value, bool first_time) {
  double& base = actor.bases[index_of(attribute)];
  value = clamped(*rules_.find(attribute), value);
  if (value == base && !first_time) return;
  base = value;
  actor.versions.bases[index_of(attribute)] = actor.version + 1;
  mark_if_watched(actor);
  journal_.attribute_changed(actor, attribute, base, first_time);
}

bool World::set_tag(Actor& actor, TagId tag, bool present) {
  const auto found = std::ranges::find(actor.loose_tags, tag);
  if (present == (found != actor.loose_tags.end())) return false;
  if (present) {
    actor.loose_tags.push_back(tag);
  } else {
    actor.loose_tags.erase(found);
  }
  actor.versions.tags = actor.version + 1;
  mark_if_watched(actor);
  journal_.tag_changed(actor, tag, present);
  return true;
}

bool World::gives_tag(const ActiveEffect& effect, TagId query) const {
  return std::ranges::any_of(rules_.find(effect.effect)->tags,
                             [&](TagId tag) { return rules_.matches(tag, query); });
}

bool World::has_tag(const Actor& actor, TagId query) const {
  return std::ranges::any_of(actor.loose_tags, [&](TagId tag) { return rules_.matches(tag, query); }) ||
         std::ranges::any_of(actor.effects,
                             [&](const ActiveEffect& effect) { return gives_tag(effect, query); });
}

bool World::has_any_tag(const Actor& actor, std::span<const TagId> queries) const {
  return std::ranges::any_of(queries, [&](TagId query) { return has_tag(actor, query); });
}

void World::add(Actor& actor, ActiveEffect&& effect, Site site) {
  journal_.effect_applied(actor, effect, site);
  switch_cues(actor, effect, CuePhase::added);
  actor.effects.push_back(std::move(effect));
  actor.versions.each_effect.push_back(actor.versions.effects = actor.version + 1);
  mark_if_watched(actor);
}

void World::execute(Actor& actor, const ActiveEffect& effect, std::span<const Change> changes, Site site) {
  journal_.effect_executed(actor, effect, changes, site);
  for (const Change& change : changes) {
    const Attribute* attribute = rules_.find(change.attribute);
    if (attribute == nullptr) continue;
    double& base = actor.bases[index_of(change.attribute)];
    const double before = std::exchange(base, clamped(*attribute, changed_base(base, change)));
    if (base != before) actor.versions.bases[index_of(change.attribute)] = actor.version + 1;
  }
  mark_if_watched(actor);
}

bool World::remove(Actor& actor, Handle handle, RemovalCause cause, std::uint16_t key) {
  const auto found = std::ranges::find(actor.effects, handle, &ActiveEffect::handle);
  if (found == actor.effects.end()) return false;
  remove_at(actor, found - actor.effects.begin(), cause, key);
  return true;
}

void World::remove_at(Actor& actor, std::size_t index, RemovalCause cause, std::uint16_t key) {
  const ActiveEffect effect = take_at(actor, index);
  journal_.effect_removed(effect.handle, cause, key);
  switch_cues(actor, effect, CuePhase::removed);
}

ActiveEffect World::take_at(Actor& actor, std::size_t index) {
  const auto offset = static_cast<std::ptrdiff_t>(index);
  ActiveEffect effect = std::move(actor.effects[index]);
  actor.effects.erase(actor.effects.begin() + offset);
  actor.versions.each_effect.erase(actor.versions.each_effect.begin() + offset);
  actor.versions.effects = actor.version + 1;
  mark_if_watched(actor);
  return effect;
}

// A cue is on while any effect lists it. So the server's copy of a predicted effect does not play it again,
// and removing the prediction does not turn it off. `effect` is not among the actor's at this point.
void World::switch_cues(const Actor& actor, const ActiveEffect& effect, CuePhase phase) {
  const Effect& definition = *rules_.find(effect.effect);
  if (is_instant(definition)) return;
  for (const CueId cue : definition.cues) {
    if (!is_cue_on(actor, cue)) play(actor, cue_of(actor, effect, cue, phase), effect.key);
  }
}

bool World::is_cue_on(const Actor& actor, CueId cue) const {
  return std::ranges::any_of(actor.effects, [&](const ActiveEffect& active) {
    const Effect& effect = *rules_.find(active.effect);
    return !is_instant(effect) && std::ranges::find(effect.cues, cue) != effect.cues.end();
  });
}

void World::play(const Actor& actor, const PlayedCue& cue, Key key) {
  if (!plays_cues_) return;
  played_.push_back(cue);
  journal_.cue_played(actor, cue, key);
}

}  // namespace hindsight::prediction::detail

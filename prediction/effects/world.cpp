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
  return actor;
}

void World::despawn(Actor& actor) {
  remove_if(actor, RemovalCause::removed, [](const ActiveEffect&) { return true; });
  while (!actor.loose_tags.empty()) set_tag(actor, actor.loose_tags.back(), false);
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

Handle World::add(Actor& actor, ActiveEffect effect, Site site) {
  effect.handle = next_handle();
  journal_.effect_applied(actor, effect, site);
  switch_cues(actor, effect, CuePhase::added);
  actor.effects.push_back(effect);
  return effect.handle;
}

Handle World::execute(Actor& actor, ActiveEffect effect, Site site) {
  const Effect& definition = *rules_.find(effect.effect);
  effect.handle = next_handle();
  journal_.effect_applied(actor, effect, site, is_periodic(definition));
  for (const Change& change : definition.modifiers) {
    if (const Attribute* attribute = rules_.find(change.attribute)) {
      double& base = actor.bases[index_of(change.attribute)];
      base = clamped(*attribute, changed_base(base, change, effect.magnitude));
    }
  }
  return effect.handle;
}

bool World::remove(Actor& actor, Handle handle, RemovalCause cause) {
  return remove_if(actor, cause, [handle](const ActiveEffect& effect) { return effect.handle == handle; });
}

void World::remove_at(Actor& actor, std::size_t index, RemovalCause cause) {
  const ActiveEffect effect = actor.effects[index];
  actor.effects.erase(actor.effects.begin() + static_cast<std::ptrdiff_t>(index));
  journal_.effect_removed(effect.handle, cause);
  switch_cues(actor, effect, CuePhase::removed);
}

// A cue is on while any effect lists it. So the server's copy of a predicted effect does not play it again,
// and removing the prediction does not turn it off. `effect` is not among the actor's at this point.
void World::switch_cues(const Actor& actor, const ActiveEffect& effect, CuePhase phase) {
  const Effect& definition = *rules_.find(effect.effect);
  if (is_instant(definition)) return;
  for (const CueId cue : definition.cues) {
    if (!is_cue_on(actor, cue)) play(actor, cue, phase, effect.origin, effect.key);
  }
}

bool World::is_cue_on(const Actor& actor, CueId cue) const {
  return std::ranges::any_of(actor.effects, [&](const ActiveEffect& active) {
    const Effect& effect = *rules_.find(active.effect);
    return !is_instant(effect) && std::ranges::find(effect.cues, cue) != effect.cues.end();
  });
}

void World::play(const Actor& actor, CueId cue, CuePhase phase, Origin origin, Key key) {
  if (!plays_cues_) return;
  played_.push_back({actor.id, cue, phase, origin});
  journal_.cue_played(actor, played_.back(), key);
}

}  // namespace hindsight::prediction::detail

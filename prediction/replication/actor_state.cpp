#include "prediction/replication/actor_state.hpp"

#include "prediction/actors/attribute_math.hpp"

namespace hindsight::prediction::detail {
namespace {

EffectState effect_for(const Rulebook& rules, ClientId client, const ActiveEffect& effect, double now) {
  const bool has_own_duration = effect.duration != rules.find(effect.effect)->duration;
  return {effect.order,
          effect.effect,
          pack(effect.key, client),
          effect.magnitude,
          effect.expires_at - now,
          has_own_duration ? std::optional(effect.duration) : std::nullopt,
          effect.instigator,
          effect.amounts,
          effect.place};
}

bool is_run_by_owner(const Rulebook& rules, const Activity& activity) {
  const Ability* ability = rules.find(activity.ability);
  return ability == nullptr || ability->policy != NetPolicy::server_only;
}

}  // namespace

ActorState state_for(const Rulebook& rules, ClientId client, const Actor& actor, std::uint64_t since,
                     std::uint64_t cues_after, double now) {
  const PartVersions& versions = actor.versions;
  const bool whole = since == 0;
  ActorState state{actor.id, actor.version};
  Delta delta{.since = since,
              .tags = whole || versions.tags > since,
              .effects = whole || versions.effects > since,
              .activities = whole || versions.activities > since};
  if (whole) state.bases = actor.bases;
  for (std::size_t i = 0; !whole && i < actor.bases.size(); ++i) {
    if (versions.bases[i] <= since) continue;
    state.bases.push_back(actor.bases[i]);
    delta.attributes.push_back(attribute_at(i));
  }
  if (delta.tags) state.tags = actor.loose_tags;
  for (std::size_t i = 0; delta.effects && i < actor.effects.size(); ++i) {
    if (versions.each_effect[i] > since) {
      state.effects.push_back(effect_for(rules, client, actor.effects[i], now));
    } else {
      delta.kept.push_back(actor.effects[i].order);
    }
  }
  for (const Activity& activity : actor.activities) {
    if (delta.activities && (actor.owner != client || !is_run_by_owner(rules, activity)))
      state.activities.push_back({activity.id, activity.ability, activity.action, now - activity.started_at});
  }
  for (const auto& [version, cue, key] : actor.recent_cues) {
    if (version > cues_after)
      state.cues.push_back({version, cue.cue, pack(key, client), cue.instigator, cue.magnitude, cue.place});
  }
  if (!whole) state.delta = std::move(delta);
  return state;
}

}  // namespace hindsight::prediction::detail

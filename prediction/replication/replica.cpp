#include "prediction/replication/replica.hpp"

#include <algorithm>
#include <cmath>

#include "prediction/actors/attribute_math.hpp"
#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction::detail {
namespace {

template <class Range, class Value, class... Projection>
bool has(const Range& range, const Value& value, Projection... projection) {
  return std::ranges::find(range, value, projection...) != range.end();
}

// The effect's key must be well formed.
ActiveEffect replicated(const EffectState& state, const Effect& definition, double now) {
  return {.effect = state.effect,
          .origin = Origin::replicated,
          .key = *unpack(state.key),
          .magnitude = state.magnitude,
          .expires_at = now + state.remaining,
          .order = state.order,
          .instigator = state.instigator,
          .duration = state.duration.value_or(definition.duration),
          .amounts = state.amounts,
          .place = state.place};
}

bool has_newer_stack(const ActorState& state, const EffectState& effect) {
  return std::ranges::any_of(state.effects, [&](const EffectState& other) {
    return other.effect == effect.effect && other.order > effect.order;
  });
}

bool includes(const StateUpdate& update, std::uint16_t key) {
  return update.through != 0 && (key == update.through || is_newer(update.through, key)) &&
         !has(update.deferred, key);
}

}  // namespace

bool Replica::is_well_formed(const ActorState& state) const {
  const auto is_number = [](double base) { return std::isfinite(base); };
  const auto is_defined = [this](auto id) { return rules_.find(id) != nullptr; };
  const auto is_cue = [&](const ExecutedCue& cue) {
    return is_defined(cue.cue) && unpack(cue.key) && is_number(cue.magnitude) &&
           is_finite(cue.place.value_or(Vec3{}));
  };
  const auto is_effect = [this](const EffectState& effect) {
    const Effect* definition = rules_.find(effect.effect);
    return definition != nullptr && effect.order != 0 && unpack(effect.key) &&
           !std::isnan(effect.remaining) && has_sound_values(replicated(effect, *definition, 0), *definition);
  };
  const auto is_activity = [&](const ActivityState& it) {
    return (is_defined(it.action) || it.action == ActionId::none) && is_number(it.elapsed) &&
           (is_defined(it.ability) || (it.ability == AbilityId::none && it.action != ActionId::none));
  };
  if (state.delta && (state.delta->since == 0 || !std::ranges::all_of(state.delta->attributes, is_defined)))
    return false;
  return state.bases.size() ==
             (state.delta ? state.delta->attributes.size() : rules_.all<Attribute>().size()) &&
         std::ranges::all_of(state.bases, is_number) && std::ranges::all_of(state.tags, is_defined) &&
         std::ranges::all_of(state.cues, is_cue) && std::ranges::all_of(state.effects, is_effect) &&
         std::ranges::all_of(state.activities, is_activity);
}

void Replica::update(Actor& actor, const ActorState& state, const StateUpdate& update, double now) {
  const std::optional<Delta>& delta = state.delta;
  if (state.version <= actor.version) return;
  if (delta ? delta->since > actor.version : state.incarnation != actor.incarnation) return;
  for (std::size_t i = 0; i < state.bases.size(); ++i)
    world_.set_base(actor, delta ? delta->attributes[i] : attribute_at(i), state.bases[i],
                    actor.version == 0);
  if (!delta || delta->tags) update_tags(actor, state);
  update_effects(actor, state, update, now);
  if (!delta || delta->activities) update_activities(actor, state, now);
  for (const ExecutedCue& executed : state.cues) {
    const Key key = *unpack(executed.key);
    if (executed.version <= actor.version || was_predicted(actor, executed.cue, key)) continue;
    world_.play(actor,
                {actor.id, executed.cue, CuePhase::executed, Origin::replicated, executed.instigator,
                 executed.magnitude, executed.place},
                key);
  }
  actor.version = state.version;
}

void Replica::update_tags(Actor& actor, const ActorState& state) {
  for (std::size_t i = actor.loose_tags.size(); i-- > 0;) {
    const TagId tag = actor.loose_tags[i];
    if (!has(state.tags, tag)) world_.set_tag(actor, tag, false);
  }
  for (const TagId tag : state.tags) world_.set_tag(actor, tag, true);
}

void Replica::add_effect(Actor& actor, const EffectState& state, double now) {
  const Effect& definition = *rules_.find(state.effect);
  KnownEffect copy{replicated(state, definition, now)};
  copy.effect.handle = world_.next_handle();
  const auto predictions = std::ranges::find_if(actor.known, is_prediction);
  const auto twin = std::find_if(predictions, actor.known.end(), [&](const KnownEffect& known) {
    return !known.superseded && known.effect.effect == state.effect &&
           same_key(known.effect.key, copy.effect.key);
  });
  // The player has had the effect since it was predicted, so the copy takes over that time.
  if (twin != actor.known.end()) {
    twin->superseded = copy.own_time = true;
    copy.effect.expires_at = twin->started_at + copy.effect.duration;
    copy.activation = twin->activation;
    copy.ability_ended = twin->ability_ended;
    copy.removed_by = twin->removed_by;
  }
  for (const PendingDispel& dispel : actor.dispels) {
    // What was applied under the dispel's own key, or a later one, came after it.
    const bool is_later = is_client_key(copy.effect.key) && !is_newer(dispel.key, copy.effect.key.number);
    if (copy.removed_by == 0 && !is_later &&
        (dispel.effect == state.effect || world_.gives_tag(copy.effect, dispel.tag)))
      copy.removed_by = dispel.key;
  }
  // The server does not send the older stacks again when it refreshes them.
  for (auto older = actor.known.begin(); definition.stacking.refresh && older != predictions; ++older) {
    if (older->effect.effect != state.effect) continue;
    const KnownEffect& longer = older->effect.expires_at > copy.effect.expires_at ? *older : copy;
    older->own_time = copy.own_time = longer.own_time;
    older->effect.expires_at = copy.effect.expires_at = longer.effect.expires_at;
  }
  actor.known.insert(predictions, std::move(copy));
}

void Replica::update_effects(Actor& actor, const ActorState& state, const StateUpdate& update, double now) {
  const auto order_of = [](const KnownEffect& known) { return known.effect.order; };
  for (const EffectState& effect : state.effects) {
    const auto known = std::ranges::find(actor.known, effect.order, order_of);
    if (known == actor.known.end()) {
      add_effect(actor, effect, now);
    } else if (effect.duration > known->effect.duration && !has_newer_stack(state, effect)) {
      // It was refreshed by a stack that has gone, and that this client may never have seen.
      known->effect.duration = *effect.duration;
      known->effect.expires_at = now + effect.remaining;
      known->own_time = false;
    }
  }
  for (KnownEffect& known : actor.known) {
    const std::uint64_t order = known.effect.order;
    const bool is_listed = has(state.effects, order, &EffectState::order) ||
                           (state.delta && (!state.delta->effects || has(state.delta->kept, order)));
    known.superseded =
        known.superseded || (is_prediction(known) ? includes(update, known.effect.key.number) : !is_listed);
    if (known.removed_by != 0 && includes(update, known.removed_by)) known.removed_by = 0;
  }
  // The old effects come off after the new ones are on, so that a cue which both have does not flicker.
  view_.update(actor);
  view_.forget_if(actor, RemovalCause::replicated,
                  [](const KnownEffect& known) { return known.superseded && !is_prediction(known); });
}

void Replica::update_activities(Actor& actor, const ActorState& state, double now) {
  std::erase_if(actor.activities,
                [&](const Activity& old) { return !has(state.activities, old.id, &ActivityState::id); });
  for (const ActivityState& activity : state.activities) {
    if (!has(actor.activities, activity.id, &Activity::id))
      actor.activities.push_back({activity.id, activity.ability, activity.action, now - activity.elapsed});
  }
  world_.mark_if_watched(actor);
}

bool Replica::was_predicted(const Actor& actor, CueId cue, Key key) const {
  const PredictedCue wanted{key.number, cue, actor.id};
  return is_client_key(key) &&
         std::find(predicted_cues_.rbegin(), predicted_cues_.rend(), wanted) != predicted_cues_.rend();
}

void Replica::predict_cue(const Actor& actor, const ActiveEffect& effect, CueId cue) {
  predicted_cues_.push_back({effect.key.number, cue, actor.id});
  world_.play(actor, cue_of(actor, effect, cue, CuePhase::executed), effect.key);
}

void Replica::on_key_issued(std::uint16_t number) {
  while (!predicted_cues_.empty() && key_distance(predicted_cues_.front().key, number) > kMaxKeysInFlight) {
    predicted_cues_.pop_front();
  }
}

}  // namespace hindsight::prediction::detail

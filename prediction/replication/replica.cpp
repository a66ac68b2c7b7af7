#include "prediction/replication/replica.hpp"

#include <algorithm>
#include <cmath>

#include "prediction/actors/attribute_math.hpp"
#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction::detail {

bool Replica::is_well_formed(const ActorState& state) const {
  const auto is_finite = [](double base) { return std::isfinite(base); };
  const auto is_tag = [this](TagId tag) { return rules_.find(tag) != nullptr; };
  const auto is_cue = [this](const ExecutedCue& cue) {
    return rules_.find(cue.cue) != nullptr && unpack(cue.key);
  };
  const auto is_effect = [this](const EffectState& effect) {
    const Effect* definition = rules_.find(effect.effect);
    return definition != nullptr && effect.order != 0 && unpack(effect.key) &&
           !std::isnan(effect.remaining) && can_scale(*definition, effect.magnitude);
  };
  return state.bases.size() == rules_.all<Attribute>().size() &&
         std::ranges::all_of(state.bases, is_finite) && std::ranges::all_of(state.tags, is_tag) &&
         std::ranges::all_of(state.cues, is_cue) && std::ranges::all_of(state.effects, is_effect);
}

void Replica::update(Actor& actor, const ActorState& state, double now) {
  if (state.version <= actor.version) return;
  for (std::size_t i = 0; i < state.bases.size(); ++i) {
    world_.set_base(actor, attribute_at(i), state.bases[i], actor.version == 0);
  }
  update_tags(actor, state);
  update_effects(actor, state, now);
  for (const ExecutedCue& executed : state.cues) {
    const Key key = *unpack(executed.key);
    if (executed.version <= actor.version || was_predicted(actor, executed.cue, key)) continue;
    world_.play(actor, executed.cue, CuePhase::executed, Origin::replicated, key);
  }
  actor.version = state.version;
}

void Replica::update_tags(Actor& actor, const ActorState& state) {
  for (std::size_t i = actor.loose_tags.size(); i-- > 0;) {
    const TagId tag = actor.loose_tags[i];
    if (std::ranges::find(state.tags, tag) == state.tags.end()) world_.set_tag(actor, tag, false);
  }
  for (const TagId tag : state.tags) world_.set_tag(actor, tag, true);
}

// New effects go on before old ones come off, so that a cue which both have does not flicker.
void Replica::update_effects(Actor& actor, const ActorState& state, double now) {
  for (const EffectState& effect : state.effects) {
    if (std::ranges::find(actor.effects, effect.order, &ActiveEffect::order) != actor.effects.end()) continue;
    world_.add(actor, {.effect = effect.effect,
                       .origin = Origin::replicated,
                       .key = *unpack(effect.key),
                       .magnitude = effect.magnitude,
                       .expires_at = now + effect.remaining,
                       .order = effect.order});
  }
  world_.remove_if(actor, RemovalCause::replicated, [&](const ActiveEffect& effect) {
    return effect.origin == Origin::replicated &&
           std::ranges::find(state.effects, effect.order, &EffectState::order) == state.effects.end();
  });
}

bool Replica::was_predicted(const Actor& actor, CueId cue, Key key) const {
  const PredictedCue wanted{key.number, cue, actor.id};
  return is_client_key(key) &&
         std::find(predicted_cues_.rbegin(), predicted_cues_.rend(), wanted) != predicted_cues_.rend();
}

void Replica::predict_cue(const Actor& actor, CueId cue, Key key) {
  predicted_cues_.push_back({key.number, cue, actor.id});
  world_.play(actor, cue, CuePhase::executed, Origin::predicted, key);
}

void Replica::on_key_issued(std::uint16_t number) {
  while (!predicted_cues_.empty() && key_distance(predicted_cues_.front().key, number) > kMaxKeysInFlight) {
    predicted_cues_.pop_front();
  }
}

}  // namespace hindsight::prediction::detail

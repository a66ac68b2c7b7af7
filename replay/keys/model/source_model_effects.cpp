#include "base/error/error.hpp"
#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

namespace {

std::uint32_t& live_count(Issue& issue, UndoOn undo_on) {
  return undo_on == UndoOn::reject ? issue.live_until_rejected : issue.live_until_resolved;
}

void remember_cue(Issue& issue, const event::CuePlayed& played, Seq seq) {
  for (PredictedCue& known : issue.cues) {
    if (known.actor == played.actor && known.cue == played.cue && known.phase == played.phase) {
      known.played = seq;
      return;
    }
  }
  if (issue.cues.size() == kMaxItemsPerKey) {
    throw Error("key {} predicts more than {} cues", issue.key, kMaxItemsPerKey);
  }
  issue.cues.push_back({played.actor, played.cue, played.phase, seq});
}

}  // namespace

SideEffect& SourceModel::add(Handle handle) {
  SideEffect* added = side_effects_.add(handle);
  if (added == nullptr) {
    // Handles should be unique. Where one is not, the later event stands.
    discard(*side_effects_.find(handle));
    added = side_effects_.add(handle);
  }
  added->applied = status_.seq;
  added->issued = 0;
  added->key_id = {};
  added->modifiers.clear();
  added->tags.clear();
  added->cues.clear();
  return *added;
}

void SourceModel::on(const event::EffectApplied& applied) {
  const bool predicted = applied.origin == Origin::predicted;
  if (!predicted && !applied.server_key) mention(applied.client, applied.key);
  if (applied.instant && applied.origin == Origin::authority) {
    Actor& actor = actors_[applied.actor];
    for (const Modifier& modifier : applied.modifiers) {
      actor.attributes[modifier.attribute].execute(modifier, status_.seq);
    }
    return;
  }

  SideEffect& effect = add(applied.handle);
  effect.name = applied.effect;
  effect.actor = applied.actor;
  effect.key = applied.key;
  effect.server_key = applied.server_key;
  effect.key_id = subject_;
  effect.order = applied.order.value_or(kNoOrder);
  effect.is_action = false;
  effect.origin = applied.origin;
  effect.undo_on = UndoOn::resolve;
  if (applied.period.value_or(0) <= 0) {
    for (const Modifier& modifier : applied.modifiers) effect.modifiers.push_back(modifier);
  }
  for (const Name tag : applied.tags) effect.tags.push_back(tag);
  for (const Name cue : applied.cues) effect.cues.push_back(cue);
  attach(effect);
  if (predicted) predict(effect, &applied);
}

void SourceModel::attach(const SideEffect& effect) {
  actors_[effect.actor].attach(effect);
  if (effect.origin == Origin::predicted) ++live_predicted_effects_;
}

void SourceModel::on(const event::ActionPredicted& predicted) {
  SideEffect& action = add(predicted.handle);
  action.name = predicted.action;
  action.actor = predicted.actor;
  action.key = predicted.key;
  action.server_key = false;
  action.order = kNoOrder;
  action.is_action = true;
  action.origin = Origin::predicted;
  action.undo_on = predicted.undo_on;

  predict(action, nullptr);
}

void SourceModel::predict(SideEffect& prediction, const event::EffectApplied* effect) {
  if (!status_.is_client()) return;
  if (prediction.key == 0 || prediction.server_key) {
    observer_->on(fact::Predicted{prediction, nullptr, effect});
    return;
  }
  Issue& issue = use(prediction.key);
  prediction.key_id = subject_;
  if (issue.resolved()) {
    observer_->on(fact::PredictedStale{prediction, issue});
    return;
  }
  bind(prediction, issue);
  observer_->on(fact::Predicted{prediction, &issue, effect});
}

void SourceModel::bind(SideEffect& prediction, Issue& issue) {
  prediction.issued = issue.issued;
  issue.predictions.push_back(prediction.handle);
  ++live_count(issue, prediction.undo_on);
  keys_.refresh(issue);
}

void SourceModel::on(const event::ActionEnded& ended) {
  remove(ended.handle, ended.cause == ActionEnd::rollback ? RemovalCause::rollback : RemovalCause::expired);
}

void SourceModel::remove(Handle handle, RemovalCause cause) {
  const SideEffect* target = side_effects_.find(handle);
  if (target == nullptr) {
    observer_->on(fact::Removed{handle, cause});
    return;
  }
  subject_ = target->key_id;
  observer_->on(fact::Removed{handle, cause, target, keys_.find(target->issue())});
  discard(*target);
}

void SourceModel::discard(const SideEffect& target) {
  if (!target.is_action) {
    actors_[target.actor].detach(target, status_.seq);
    if (target.origin == Origin::predicted) --live_predicted_effects_;
  }
  Issue* issue = keys_.find(target.issue()) != nullptr ? keys_.find(target.key) : nullptr;
  if (issue != nullptr) --live_count(*issue, target.undo_on);
  side_effects_.remove(target.handle);
  if (issue == nullptr) return;

  if (issue->live_until_resolved + issue->live_until_rejected == 0) issue->predictions.clear();
  while (!issue->predictions.empty() && live_prediction(*issue, issue->predictions.back()) == nullptr) {
    issue->predictions.pop_back();
  }
  keys_.refresh(*issue);
}

const SideEffect* SourceModel::live_prediction(const Issue& issue, Handle handle) const {
  const SideEffect* prediction = side_effects_.find(handle);
  return prediction != nullptr && prediction->issued == issue.issued ? prediction : nullptr;
}

void SourceModel::on(const event::AttributeChanged& changed) {
  Attribute& attribute = actors_[changed.actor].attributes[changed.attribute];
  attribute.set_base({.value = changed.base,
                      .min = changed.min.value_or(attribute.base().min),
                      .max = changed.max.value_or(attribute.base().max),
                      .recorded = true},
                     status_.seq);
}

void SourceModel::on(const event::TagsChanged& changed) {
  Actor& actor = actors_[changed.actor];
  for (const Name tag : changed.added) actor.set_loose_tag(tag, true, status_.seq);
  for (const Name tag : changed.removed) actor.set_loose_tag(tag, false, status_.seq);
}

void SourceModel::on(const event::CuePlayed& played) {
  if (played.phase != CuePhase::executed) {
    CueState& cue = actors_[played.actor].cues[played.cue];
    (played.phase == CuePhase::added ? cue.added : cue.removed) = status_.seq;
  }
  if (played.key == 0 || played.server_key) return;
  if (played.origin == Origin::predicted && played.phase != CuePhase::removed && status_.is_client()) {
    remember_cue(use(played.key), played, status_.seq);
  } else {
    mention({}, played.key);
  }
}

}  // namespace hindsight::replay

#include <algorithm>

#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

namespace {

std::uint32_t& live_count(Issue& issue, UndoOn undo_on) {
  return undo_on == UndoOn::reject ? issue.owed.undos_on_reject : issue.owed.undos_on_resolve;
}

void add_stack(Issue& issue, const Stack& stack) {
  if (issue.stacks.size() == kMaxItemsPerKey)
    throw PastLimit("key {} predicts more than {} stacks", issue.key, kMaxItemsPerKey);
  issue.stacks.push_back(stack);
}

// What an effect keeps when it is restated.
struct Restated {
  std::pair<std::uint64_t, Seq> rank;
  Term term;
  Seq replicated = 0;
  IssueRef issue;
  Seq applied = 0;
};

std::optional<Restated> restated_by(const event::EffectApplied& applied, const SideEffect* live) {
  if (live == nullptr || live->is_action || live->actor != applied.actor) return std::nullopt;
  return Restated{live->rank, live->term, live->replicated, live->issue(), live->applied};
}

// Whether the event brings an absent effect back as what it was. Otherwise it restates that effect, or reuses
// its handle.
bool restores(const event::EffectApplied& applied, const SideEffect& absent) {
  return applied.actor == absent.actor && applied.origin == absent.origin &&
         (applied.origin != Origin::predicted ||
          (applied.key == absent.key && applied.server_key == absent.server_key));
}

void carry_over(const Restated& before, SideEffect& effect, const Traits& traits) {
  effect.is_restated = true;
  if (!traits.newest_override_wins) effect.rank.second = before.rank.second;
  // A stack may or may not restart the timer, so the effect may end at the earlier of the two times.
  if (before.term.seconds <= 0 || (effect.term.seconds > 0 && before.term.end() < effect.term.end()))
    effect.term = before.term;
  if (effect.origin != Origin::predicted) return;
  effect.replicated = before.replicated;
  effect.is_stack = before.replicated != 0;
  effect.earlier_issue = before.issue;
}

void remember_cue(Issue& issue, const event::CuePlayed& played, Seq seq) {
  for (PredictedCue& known : issue.cues) {
    if (known.actor == played.actor && known.cue == played.cue && known.phase == played.phase) {
      known.played = seq;
      return;
    }
  }
  if (issue.cues.size() == kMaxItemsPerKey) {
    throw PastLimit("key {} predicts more than {} cues", issue.key, kMaxItemsPerKey);
  }
  issue.cues.push_back({played.actor, played.cue, played.phase, seq});
}

}  // namespace

Actor& SourceModel::touch(Name actor) {
  Actor& touched = actors_[actor];
  touched.touched = status_->seq;
  touched.touched_at = status_->time;
  return touched;
}

// Whatever is live under the handle makes way.
SideEffect& SourceModel::add(Handle handle, Name actor) {
  if (const SideEffect* live = side_effects_.find(handle)) discard(*live);
  if (absences_.find(handle) != nullptr) end_absence(handle);
  departed_.forget(Departed::prediction(handle));
  SideEffect& added = side_effects_.add(handle, actor);
  added.applied = status_->seq;
  added.issued = added.replicated = added.restored = 0;
  added.key_id = {};
  added.term = {};
  added.is_stack = added.is_restated = false;
  added.earlier_issue = {};
  return added;
}

Term SourceModel::term_of(const event::EffectApplied& applied) const {
  const double seconds = applied.instant ? 0 : applied.duration.value_or(0);
  if (applied.origin != Origin::replicated) return {status_->time, seconds};
  // A replicated effect may be old, unless it is under one of this client's keys, which it cannot precede.
  const Issue* issue = applied.server_key ? nullptr : keys_.find(applied.key);
  return issue != nullptr && !issue->is_void ? Term{issue->issued_at, seconds} : Term();
}

void SourceModel::on(const event::EffectApplied& applied) {
  const bool predicted = applied.origin == Origin::predicted;
  if (!predicted && !applied.server_key) {
    // A server that records only its effects shows the first key of a new world in one of them.
    const KeyClock* clock = applied.client ? clock_of(applied.client) : nullptr;
    clock != nullptr && clock->may_restart() ? adopt(applied.client, applied.key)
                                             : mention(applied.client, applied.key);
  }
  if (applied.instant && applied.origin == Origin::authority) {
    Actor& actor = touch(applied.actor);
    for (const Modifier& modifier : applied.modifiers) {
      actor.attributes[modifier.attribute].execute(modifier, status_->seq);
    }
    return;
  }

  const Absence* absence = absences_.find(applied.handle);
  if (absence != nullptr && restores(applied, absence->effect)) {
    const Absence ended = end_absence(applied.handle);
    restore(applied, ended.effect);
    subject_ = predicted ? ended.effect.key_id : ended.key_id;
    return;
  }

  const bool was_absent = absence != nullptr;
  const std::optional<Restated> before =
      restated_by(applied, was_absent ? &absence->effect : side_effects_.find(applied.handle));
  SideEffect& effect = add_effect(applied);
  if (before) carry_over(*before, effect, status_->traits);
  if (before && was_absent) effect.restored = status_->seq;
  // The earlier key's part is still in the effect, and must come out if that key is rejected.
  if (before && predicted && !effect.is_stack && before->issue.key != applied.key &&
      keys_.find(before->issue) != nullptr) {
    add_stack(*keys_.find(before->issue.key), {applied.handle, before->applied});
  }
  attach(effect);
  if (predicted) predict(effect, &applied);
}

SideEffect& SourceModel::add_effect(const event::EffectApplied& applied) {
  SideEffect& effect = add(applied.handle, applied.actor);
  effect.name = applied.effect;
  effect.key = applied.key;
  effect.server_key = applied.server_key;
  effect.key_id = subject_;
  effect.rank = {applied.order.value_or(kNoOrder),
                 status_->traits.newest_override_wins ? ~status_->seq : status_->seq};
  effect.term = term_of(applied);
  if (applied.origin == Origin::replicated) effect.replicated = status_->seq;
  effect.is_action = false;
  effect.origin = applied.origin;
  effect.undo_on = UndoOn::resolve;
  if (applied.period.value_or(0) <= 0) {
    for (const Modifier& modifier : applied.modifiers) effect.modifiers.push_back(modifier);
  }
  for (const Name tag : applied.tags) effect.tags.push_back(tag);
  for (const Name cue : applied.cues) effect.cues.push_back(cue);
  return effect;
}

// The server never removed the effect, so it keeps its age: among overrides, among its key's predictions, and
// on its timer.
void SourceModel::restore(const event::EffectApplied& applied, const SideEffect& absent) {
  SideEffect& effect = add_effect(applied);
  carry_over(*restated_by(applied, &absent), effect, status_->traits);
  effect.rank.second = absent.rank.second;
  effect.restored = status_->seq;
  effect.key_id = absent.key_id;
  effect.earlier_issue = absent.earlier_issue;
  effect.is_restated = absent.is_restated;
  const bool is_bound = applied.origin == Origin::predicted && keys_.find(absent.issue()) != nullptr;
  Issue* issue = is_bound ? keys_.find(absent.key) : nullptr;
  // A stack whose key caught up meanwhile is now the server's.
  if (is_bound && effect.is_stack && issue->caught_up != 0 && issue->rejected == 0)
    effect.origin = Origin::replicated;
  attach(effect);
  // Only now, since attaching notes `applied` as the event that changed the actor.
  effect.applied = absent.applied;
  if (is_bound) rebind(effect, *issue);
}

void SourceModel::rebind(SideEffect& prediction, Issue& issue) {
  const Handle handle = prediction.handle;
  if (prediction.is_stack) {
    std::erase_if(issue.stacks, [&](const Stack& stack) { return stack.predicted == prediction.applied; });
    bind(prediction, issue);
  } else {
    auto& handles = issue.predictions;
    handles.erase(std::remove(handles.begin(), handles.end(), handle), handles.end());
    bind(prediction, issue);
    const auto first_newer = std::find_if(handles.begin(), handles.end(), [&](Handle other) {
      const SideEffect* live = live_prediction(issue, other);
      return live != nullptr && live->applied > prediction.applied;
    });
    if (first_newer != handles.end()) std::rotate(first_newer, handles.end() - 1, handles.end());
  }
  observer_->on(fact::Restored{issue});
}

void SourceModel::attach(const SideEffect& effect) {
  touch(effect.actor).attach(effect);
  if (effect.origin == Origin::predicted) ++live_predicted_effects_;
}

void SourceModel::on(const event::ActionPredicted& predicted) {
  SideEffect& action = add(predicted.handle, predicted.actor);
  action.name = predicted.action;
  action.key = predicted.key;
  action.server_key = false;
  action.is_action = true;
  action.origin = Origin::predicted;
  action.undo_on = predicted.undo_on;

  predict(action, nullptr);
}

void SourceModel::predict(SideEffect& prediction, const event::EffectApplied* effect) {
  if (!status_->is_client()) return;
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
  if (prediction.is_stack) {
    has_had_stacks_ = true;
    add_stack(issue, {prediction.handle, prediction.applied});
  } else {
    issue.predictions.push_back(prediction.handle);
  }
  ++live_count(issue, prediction.undo_on);
  keys_.refresh(issue);
}

void SourceModel::on(const event::ActionEnded& ended) {
  remove(ended.handle, ended.cause == ActionEnd::rollback ? RemovalCause::rollback : RemovalCause::expired);
}

void SourceModel::remove(Handle handle, RemovalCause cause) {
  const SideEffect* target = side_effects_.find(handle);
  if (target == nullptr) {
    if (!departed_.take(Departed::prediction(handle))) observer_->on(fact::Removed{handle, cause});
    return;
  }
  subject_ = target->key_id;
  observer_->on(fact::Removed{handle, cause, target, keys_.find(target->issue())});
  discard(*target);
}

void SourceModel::discard(const SideEffect& target) {
  if (!target.is_action) {
    Actor& actor = touch(target.actor);
    actor.detach(target, status_->seq);
    for (const Name cue : target.cues) {
      CueState& state = actor.cues[cue];
      if (state.listed != 0) continue;
      state.unlisted = status_->seq;
      state.unlisted_at = status_->time;
      observer_->on(fact::CueUnlisted{target.actor, cue, state});
    }
    if (target.origin == Origin::predicted) --live_predicted_effects_;
  }
  Issue* issue = keys_.find(target.issue()) != nullptr ? keys_.find(target.key) : nullptr;
  if (issue != nullptr) --live_count(*issue, target.undo_on);
  side_effects_.remove(target.handle);
  if (issue == nullptr) return;

  if (issue->owed.undos_on_resolve + issue->owed.undos_on_reject == 0) issue->predictions.clear();
  while (!issue->predictions.empty() && live_prediction(*issue, issue->predictions.back()) == nullptr) {
    issue->predictions.pop_back();
  }
  keys_.refresh(*issue);
}

const SideEffect* SourceModel::live_prediction(const Issue& issue, Handle handle) const {
  const SideEffect* prediction = side_effects_.find(handle);
  return prediction != nullptr && !prediction->is_stack && prediction->issued == issue.issued ? prediction
                                                                                              : nullptr;
}

void SourceModel::on(const event::AttributeChanged& changed) {
  Attribute& attribute = touch(changed.actor).attributes[changed.attribute];
  attribute.set_base({.value = changed.base,
                      .min = changed.min.value_or(attribute.base().min),
                      .max = changed.max.value_or(attribute.base().max),
                      .recorded = true},
                     status_->seq);
}

void SourceModel::on(const event::TagsChanged& changed) {
  Actor& actor = touch(changed.actor);
  for (const Name tag : changed.added) actor.set_loose_tag(tag, true, status_->seq);
  for (const Name tag : changed.removed) actor.set_loose_tag(tag, false, status_->seq);
}

void SourceModel::on(const event::CuePlayed& played) {
  // A cue may be removed after its actor has gone, which must not bring the actor back.
  if (played.phase == CuePhase::added ||
      (played.phase == CuePhase::removed && actors_.find(played.actor) != nullptr)) {
    CueState& cue = touch(played.actor).cues[played.cue];
    if (cue.first_played == 0) cue.first_played = status_->seq;
    (played.phase == CuePhase::added ? cue.added : cue.removed) = status_->seq;
  }
  if (played.key == 0 || played.server_key) return;
  if (played.origin == Origin::predicted && played.phase != CuePhase::removed && status_->is_client()) {
    remember_cue(use(played.key), played, status_->seq);
  } else {
    mention({}, played.key);
  }
}

}  // namespace hindsight::replay

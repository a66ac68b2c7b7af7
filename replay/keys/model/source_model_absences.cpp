#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

void SourceModel::on(const event::EffectRemoved& removed) {
  const bool is_predicted = removed.cause == RemovalCause::predicted;
  if (is_predicted && removed.key != 0 && !status_->is_server())
    return predict_removal(removed.handle, removed.key);
  const Absence* absence = absences_.find(removed.handle);
  if (absence == nullptr) return remove(removed.handle, removed.cause);
  subject_ = absence->key_id;
  if (is_predicted) return observer_->on(fact::Removed{removed.handle, removed.cause});
  end_absence(removed.handle);
}

void SourceModel::predict_removal(Handle handle, Key key) {
  const SideEffect* live = side_effects_.find(handle);
  const bool was_absent = absences_.find(handle) != nullptr;
  if (live != nullptr ? live->is_action : departed_.contains(Departed::prediction(handle)))
    return remove(handle, RemovalCause::predicted);
  Issue& issue = use(key);
  if (live == nullptr && !was_absent) return observer_->on(fact::RemovalPredicted{handle, nullptr, issue});

  add_absence({.effect = was_absent ? end_absence(handle).effect : *live,
               .removed = status_->seq,
               .key_id = subject_,
               .issue = {key, issue.resolved() ? 0 : issue.issued}});
  if (live != nullptr) discard(*live);
  observer_->on(fact::RemovalPredicted{handle, &absences_.find(handle)->effect, issue});
}

void SourceModel::add_absence(Absence absence) {
  const IssueRef ref = absence.issue;
  absences_.add(std::move(absence));
  if (keys_.find(ref) == nullptr) return;
  Issue& issue = *keys_.find(ref.key);
  ++issue.owed.undos_on_resolve;
  keys_.refresh(issue);
}

Absence SourceModel::end_absence(Handle handle) {
  Absence ended = absences_.take(handle);
  if (keys_.find(ended.issue) != nullptr) {
    Issue& issue = *keys_.find(ended.issue.key);
    --issue.owed.undos_on_resolve;
    keys_.refresh(issue);
  }
  return ended;
}

void SourceModel::drop_absence(Handle handle) {
  departed_.add(Departed::prediction(handle));
  end_absence(handle);
}

}  // namespace hindsight::replay

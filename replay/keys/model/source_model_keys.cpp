#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

namespace {

// A verdict with no ability answers the key's open request, or failing that repeats an answer.
Request* request_answered_by(Issue& issue, Name ability) {
  for (Request& request : issue.requests) {
    if (ability ? request.ability == ability || !request.ability : request.answered == 0) return &request;
  }
  return ability || issue.requests.empty() ? nullptr : &issue.requests.front();
}

Request& add_request(Issue& issue, Name actor, Name ability) {
  if (issue.requests.size() == kMaxItemsPerKey) {
    throw PastLimit("key {} has more than {} requests", issue.key, kMaxItemsPerKey);
  }
  return issue.requests.emplace_back(Request{.actor = actor, .ability = ability});
}

}  // namespace

Issue& SourceModel::use(Key key) {
  Issue& issue = keys_.use(key, *now_);
  subject_ = {name_, issue.index};
  return issue;
}

Issue* SourceModel::hear(Key key) {
  Issue* issue = keys_.find(key);
  // A partial source may have missed the issue, so the answer stands in for it.
  if (status_->partial && (issue == nullptr || (!issue->waiting && !issue->is_void)))
    issue = &keys_.use(key, *now_);
  subject_ = {name_, issue != nullptr ? issue->index : keys_.clock().locate(key)};
  return issue;
}

void SourceModel::adopt(Name client, Key key) {
  if (!client || key == 0) return;
  last_adopted_ = subject_ = {client, client_clocks_[client].advance(key)};
}

void SourceModel::mention(Name client, Key key) {
  if (key == 0) return;
  if (!status_->is_server()) {
    const Issue* issue = keys_.find(key);
    subject_ = {name_, issue != nullptr ? issue->index : keys_.clock().locate(key)};
  } else if ((!client || client == last_adopted_.client) && last_adopted_.number() == key) {
    subject_ = last_adopted_;
  } else if (client) {
    KeyClock& clock = client_clocks_[client];
    subject_ = {client, clock.started() ? clock.locate(key) : clock.set(key)};
  }
}

void SourceModel::on(const event::WindowOpened& opened) {
  if (opened.key == 0) return;
  if (status_->is_server()) {
    adopt(opened.client, opened.key);
    return;
  }
  opens_windows_ = true;
  subject_ = {name_, keys_.open(opened.key, opened.parent, *now_).index};
}

void SourceModel::on(const event::WindowClosed& closed) {
  mention(closed.client, closed.key);
  if (Issue* issue = keys_.find(closed.key); issue != nullptr && issue->window_open) {
    issue->window_open = false;
    issue->window_closed = status_->seq;
  }
}

void SourceModel::on(const event::KeyCaughtUp& caught_up) {
  if (caught_up.key == 0 || caught_up.server_key || !status_->is_client()) return;
  Issue* issue = hear(caught_up.key);
  // A cumulative acknowledgement may be of an input that predicted nothing, and so issued no key.
  const KeyIndex nearest = keys_.clock().locate(caught_up.key);
  if (status_->traits.cumulative_acks && issue != nullptr && issue->index < nearest &&
      (!issue->is_void || issue->caught_up != 0)) {
    issue = nullptr;
    subject_.index = nearest;
  }
  if (issue != nullptr && issue->is_void) return;
  if (issue != nullptr && issue->caught_up != 0 && issue->may_get_late_answer)
    observer_->on(fact::AnsweredLate{*issue});
  while (Issue* covered = keys_.next_covered_by(subject_.index, issue != nullptr ? issue->issued : 0)) {
    catch_up(*covered);
  }
  if (issue == nullptr) return;
  catch_up(*issue);
  keys_.overtake_older(*issue, *now_);
}

void SourceModel::catch_up(Issue& issue) {
  if (status_->traits.acks_answer) {
    for (Request& request : issue.requests) keys_.waive(issue, request);
  }
  // What a prediction stacked on the server's effect is now the server's too.
  for (const Stack& stack : issue.stacks) {
    SideEffect* effect = side_effects_.find(stack.handle);
    if (effect == nullptr || effect->applied != stack.predicted || effect->origin != Origin::predicted)
      continue;
    if (issue.rejected != 0) break;
    effect->origin = Origin::replicated;
    --live_predicted_effects_;
  }
  keys_.catch_up(issue, status_->seq);
}

void SourceModel::on(const event::KeySwept& swept) {
  mention({}, swept.key);
  Issue* issue = keys_.find(swept.key);
  if (issue == nullptr || issue->is_void) return;
  observer_->on(fact::Swept{*issue, swept.outcome});
  issue->swept = true;
  keys_.refresh(*issue);
  if (swept.outcome == SweepOutcome::caught_up) catch_up(*issue);
  if (swept.outcome == SweepOutcome::rejected) keys_.reject(*issue, status_->seq);
}

void SourceModel::on(const event::ActivationRequested& requested) {
  if (requested.key == 0 || !status_->is_client()) return;
  Issue& issue = use(requested.key);
  if (issue.request_for(requested.ability) != nullptr) return;  // Sent again.
  add_request(issue, requested.actor, requested.ability).sent = status_->seq;
  ++issue.owed.verdicts;
  keys_.refresh(issue);
}

void SourceModel::on(const event::ActivationConfirmed& confirmed) {
  if (!confirmed.server_key) on_verdict(confirmed.key, confirmed.actor, confirmed.ability, true);
}

void SourceModel::on(const event::ActivationRejected& rejected) {
  on_verdict(rejected.key, rejected.actor, rejected.ability, false);
}

void SourceModel::on_verdict(Key key, Name actor, Name ability, bool accepted) {
  if (key == 0 || !status_->is_client()) return;
  Issue* issue = hear(key);
  has_had_verdicts_ = true;
  Request* request = issue != nullptr ? request_answered_by(*issue, ability) : nullptr;
  if (issue != nullptr && issue->is_void) return;
  // A verdict that does not fit this issue may be the one that the number's last issue was owed.
  const bool fits = request != nullptr && request->answered == 0;
  if (issue != nullptr && !fits && issue->may_get_late_answer)
    return observer_->on(fact::AnsweredLate{*issue});

  if (!ability && request != nullptr) ability = request->ability;
  observer_->on(fact::Verdict{key, ability, accepted, issue, request});
  if (issue == nullptr) return;

  if (request == nullptr) request = &add_request(*issue, actor, ability);
  if (request->answered == 0) {
    if (request->is_open()) --issue->owed.verdicts;
    request->answered = status_->seq;
    request->accepted = accepted;
    keys_.refresh(*issue);
  }
  if (!accepted) keys_.reject(*issue, status_->seq);
  keys_.overtake_older(*issue, *now_);
}

}  // namespace hindsight::replay

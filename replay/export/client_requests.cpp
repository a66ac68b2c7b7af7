#include "replay/export/client_requests.hpp"

#include <algorithm>
#include <cmath>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::replay {

ClientRequests::ClientRequests(const Match& match, std::size_t source, const RowSink& sink)
    : match_(&match), source_(source), sink_(&sink), events_(match.read(source)) {
  fact::Observer& observer = *this;
  replayed_ = std::make_unique<ReplayedSource>(match.sources()[source], observer);
  replayed_->forget_idle_actors();
}

template <class Visit>
void ClientRequests::for_each_under(const Issue& issue, Visit visit) {
  for (auto [each, last] = awaiting_client_.equal_range(issue.key); each != last; ++each) {
    Pending& pending = rows_.at(each->second);
    if (pending.index == issue.index) visit(pending);
  }
}

template <class IsOver>
void ClientRequests::stop_listening(Key key, IsOver is_over) {
  for (auto [each, last] = awaiting_client_.equal_range(key); each != last;) {
    const Seq seq = each->second;
    Pending& pending = rows_.at(seq);
    if (!is_over(pending)) {
      ++each;
      continue;
    }
    each = awaiting_client_.erase(each);
    pending.awaits_client = false;
    hand_over_if_done(seq);
  }
}

void ClientRequests::stop_listening_to_all() {
  while (!awaiting_client_.empty())
    stop_listening(awaiting_client_.begin()->first, [](const Pending&) { return true; });
}

void ClientRequests::hand_over_if_done(Seq seq) {
  const auto found = rows_.find(seq);
  if (found->second.awaits_client || found->second.awaits_server) return;
  (*sink_)(found->second.row);
  rows_.erase(found);
}

bool ClientRequests::read_event() {
  if (!events_) return false;
  const Event* event = events_->next();
  if (event == nullptr) {
    stop_listening_to_all();
    events_.reset();
    replayed_.reset();
    return false;
  }
  replayed_->apply(*event);
  const SourceModel& model = replayed_->model();
  if (!model.status().past_limit.empty()) {
    throw Error("in match {}, source {} {}, so its activations cannot be listed", in_quotes(match_->name()),
                in_quotes(model.name().text()), model.status().shortfall());
  }
  if (model.keys().clock().started()) first_index_ = model.keys().clock().first();
  went_back_ = model.keys().went_back();
  if (const auto* requested = std::get_if<event::ActivationRequested>(&event->body)) take(*requested);
  if (std::holds_alternative<event::WorldEnded>(event->body)) stop_listening_to_all();
  return true;
}

void ClientRequests::take(const event::ActivationRequested& requested) {
  const SourceModel& model = replayed_->model();
  const Seq seq = model.status().seq;
  if (requested.key == 0) {
    add(requested.actor, requested.ability, nullptr);
    return hand_over_if_done(seq);
  }
  const Issue* issue = model.keys().find(requested.key);
  const Request* request = issue != nullptr ? issue->request_for(requested.ability) : nullptr;
  // A request that is sent again is still one request.
  if (request != nullptr && request->sent == seq) add(requested.actor, requested.ability, issue);
}

ClientRequests::Pending& ClientRequests::add(Name actor, Name ability, const Issue* issue) {
  const SourceModel& model = replayed_->model();
  const SourceStatus& now = model.status();
  Pending& pending = rows_[now.seq];
  pending.row = {source_, now.seq, now.time, model.name(), actor, ability};
  KeyIndex place = 2 * newest_requested_ + 1;
  if (issue != nullptr) {
    // After a gap the model has forgotten the number's last issue, and does not tell that it is replaced.
    stop_listening(issue->key, [&](const Pending& each) { return each.index != issue->index; });
    pending.row.key = issue->key;
    pending.row.parent_key = issue->chain.parent;
    pending.index = issue->index;
    pending.caught_up = issue->caught_up != 0;
    pending.awaits_client = true;
    awaiting_client_.emplace(issue->key, now.seq);
    newest_requested_ = std::max(newest_requested_, issue->index);
    place = 2 * issue->index;
  }
  pending.awaits_server = place >= 2 * given_up_before_;
  if (pending.awaits_server) awaiting_server_.emplace(Turn(place, ability.id()), now.seq);
  return pending;
}

std::optional<double> ClientRequests::seconds_since(const Pending& pending) const {
  const SourceStatus& now = replayed_->model().status();
  const double seconds = now.time - pending.row.time;
  return pending.is_timed && now.has_clock && seconds >= 0 && std::isfinite(seconds) ? std::optional(seconds)
                                                                                     : std::nullopt;
}

void ClientRequests::on(const fact::Verdict& verdict) {
  if (verdict.issue == nullptr || (verdict.request != nullptr && verdict.request->answered != 0)) return;
  Pending* answered = nullptr;
  for_each_under(*verdict.issue, [&](Pending& each) {
    if (answered == nullptr && (!verdict.ability || each.row.ability == verdict.ability)) answered = &each;
  });
  if (answered == nullptr) {
    // A source that has lost events may have lost the request.
    if (verdict.request != nullptr || !replayed_->model().status().partial) return;
    answered = &add({}, verdict.ability, verdict.issue);
    answered->is_timed = false;
  }
  if (answered->row.heard >= Heard::rejected) return;
  answered->row.heard = verdict.accepted ? Heard::confirmed : Heard::rejected;
  answered->row.to_verdict = seconds_since(*answered);
  stop_listening(verdict.key, [&](const Pending& each) { return &each == answered && each.caught_up; });
}

void ClientRequests::on(const fact::Resolved& resolved) {
  const Issue& issue = resolved.issue;
  const bool acks_answer = replayed_->model().status().traits.acks_answer;
  for_each_under(issue, [&](Pending& each) {
    Heard& heard = each.row.heard;
    if (issue.rejected != 0 && !issue.rejected_itself) heard = std::max(heard, Heard::parent_rejected);
    // A sweep is the client's own doing, and no news from the server.
    if (issue.caught_up == 0 || std::exchange(each.caught_up, true) || issue.swept) return;
    each.row.to_catch_up = seconds_since(each);
    if (acks_answer) heard = std::max(heard, Heard::acknowledged);
  });
  stop_listening(issue.key, [&](const Pending& each) {
    return each.caught_up && (acks_answer || each.row.heard >= Heard::rejected);
  });
}

void ClientRequests::on(const fact::Swept& swept) { on(fact::Orphaned{swept.issue}); }

void ClientRequests::on(const fact::Orphaned& orphaned) {
  for_each_under(orphaned.issue,
                 [](Pending& each) { each.row.heard = std::max(each.row.heard, Heard::abandoned); });
}

void ClientRequests::on(const fact::Reissued& reissued) {
  stop_listening(reissued.previous.key, [](const Pending&) { return true; });
}

bool ClientRequests::answer_at(const Turn& turn, const ServerVerdict& verdict) {
  const auto found = awaiting_server_.lower_bound(turn);
  if (found == awaiting_server_.end() || found->first != turn) return false;
  const Seq seq = awaiting_server_.extract(found).mapped();
  Pending& pending = rows_.at(seq);
  pending.row.verdict = verdict;
  pending.awaits_server = false;
  hand_over_if_done(seq);
  return true;
}

bool ClientRequests::answer(KeyIndex index, Name ability, const ServerVerdict& verdict) {
  // One key may carry several requests, so only a newer key shows that there are no more.
  while (!answer_at({2 * index, ability.id()}, verdict)) {
    if (newest_requested_ > index || !read_event()) return false;
  }
  newest_answered_ = std::max(newest_answered_, index);
  return true;
}

bool ClientRequests::answer_keyless(KeyIndex after, KeyIndex before, Name ability,
                                    const ServerVerdict& verdict) {
  // The requests with a key that lie between the two were lost, and this one may follow any of them.
  for (auto each = awaiting_server_.lower_bound({2 * after + 1, 0});
       each != awaiting_server_.end() && each->first.first < 2 * before;
       each = awaiting_server_.lower_bound({each->first.first + 1, 0})) {
    const KeyIndex place = each->first.first;
    if (place % 2 != 0 && answer_at({place, ability.id()}, verdict)) return true;
  }
  while (newest_requested_ < before && read_event()) {
    if (newest_requested_ >= after && answer_at({2 * newest_requested_ + 1, ability.id()}, verdict))
      return true;
  }
  return false;
}

void ClientRequests::give_up_before(KeyIndex index) {
  given_up_before_ = std::max(given_up_before_, index);
  while (!awaiting_server_.empty() && awaiting_server_.begin()->first.first < 2 * index) {
    const Seq seq = awaiting_server_.extract(awaiting_server_.begin()).mapped();
    rows_.at(seq).awaits_server = false;
    hand_over_if_done(seq);
  }
}

void ClientRequests::read_to_end() {
  while (read_event()) continue;
}

std::optional<KeyIndex> ClientRequests::first_index() {
  while (!first_index_ && read_event()) continue;
  return first_index_;
}

std::optional<KeyIndex> ClientRequests::find_unanswered(Key key, Name ability) const {
  const auto found = std::find_if(awaiting_server_.lower_bound({2 * newest_answered_, 0}),
                                  awaiting_server_.end(), [&](const auto& entry) {
                                    const ActivationRow& row = rows_.at(entry.second).row;
                                    return row.key == key && row.ability == ability;
                                  });
  return found != awaiting_server_.end() ? std::optional(rows_.at(found->second).index) : std::nullopt;
}

}  // namespace hindsight::replay

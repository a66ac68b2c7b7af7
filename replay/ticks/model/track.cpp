#include "replay/ticks/model/track.hpp"

#include <algorithm>
#include <utility>

namespace hindsight::replay::ticks {

Track::Track(Name timeline, const SourceStatus& status, OnSettled on_settled)
    : timeline_(timeline),
      status_(&status),
      on_settled_(std::move(on_settled)),
      is_server_(status.is_server()) {}

Step Track::step_of(const event::TickSimulated& simulated) const {
  const Value none;
  Step step{simulated.tick, status_->seq, status_->time,
            Value::of(simulated.input, head_ ? head_->input : none),
            Value::of(simulated.before, head_ ? head_->after : none)};
  step.after = Value::of(simulated.after, step.before);
  return step;
}

Confirmation Track::confirmation_of(const event::TickConfirmed& confirmed) const {
  if (confirmed.state.empty()) return {confirmed.tick, status_->seq, status_->time};
  const TickSteps* predicted = open(confirmed.tick);
  return {
      confirmed.tick, status_->seq, status_->time,
      predicted != nullptr ? Value::of(confirmed.state, predicted->latest.after) : Value(confirmed.state)};
}

const TickSteps* Track::open(Tick tick) const {
  if (open_.empty() || tick > open_.rbegin()->first) return nullptr;
  const auto found = open_.find(tick);
  return found != open_.end() ? &found->second : nullptr;
}

const TickSteps* Track::steps_of(Tick tick) const {
  if (!settled_.has_passed(tick)) return open(tick);
  const SettledTick* settled = settled_.find_recent(tick);
  return settled != nullptr ? &settled->steps : nullptr;
}

bool Track::would_reopen(Tick tick) const {
  // Inputs may be confirmed before their tick is first simulated.
  return confirmed_ && tick <= confirmed_->tick && newest_ && tick <= *newest_;
}

bool Track::applies_twice(const Step& step) const {
  if (!is_server_ || !head_ || step.tick > head_->tick || step.before != head_->after) return false;
  const TickSteps* earlier = steps_of(step.tick);
  return earlier != nullptr && earlier->latest.before != step.before;
}

void Track::apply(Step step) {
  is_interrupted_ = false;
  if (!replay_reach_ && head_ && step.tick < head_->tick && open(step.tick) != nullptr &&
      !applies_twice(step))
    replay_reach_ = head_->tick;
  if (replay_reach_ && step.tick >= *replay_reach_) replay_reach_.reset();
  head_ = step;
  keep(std::move(step));
  newest_ = std::max(newest_.value_or(0), head_->tick);
  settle_confirmed();
  if (open_.size() > (is_server_ ? kMostOpenOnServer : kMostOpenOnClient)) {
    unconfirmed_ += is_server_ ? 0 : 1;
    settle_oldest(nullptr, false);
  }
}

void Track::keep(Step step) {
  const Tick tick = step.tick;
  if (settled_.has_passed(tick)) {
    if (settled_.find_recent(tick) == nullptr && settled_.may_have_held(tick)) ++forgotten_;
    return;
  }
  const std::size_t known = open_.size();
  TickSteps& steps = open_.try_emplace(open_.end(), tick)->second;
  if (open_.size() != known) {
    steps.latest = std::move(step);
  } else if (!steps.add(std::move(step))) {
    ++forgotten_;
  }
}

void Track::apply(Confirmation confirmation) {
  if (confirmed_ && confirmation.tick < confirmed_->tick) return;
  has_had_a_state_ |= static_cast<bool>(confirmation.state);
  if (confirmed_ && confirmation.tick == confirmed_->tick && !confirmation.state) return;
  if (replay_reach_ && confirmation.tick >= *replay_reach_) replay_reach_.reset();
  confirmed_ = std::move(confirmation);
  settle_confirmed();
}

void Track::settle_confirmed() {
  if (!confirmed_ || (is_server_ && status_->traits.rewinds)) return;
  const auto is_due = [this] { return !open_.empty() && open_.begin()->first <= confirmed_->tick; };
  if (!is_due()) return;
  const TickSteps* predicted = open(confirmed_->tick);
  const bool overruled = !is_server_ && confirmed_->state &&
                         (predicted == nullptr || predicted->latest.after != confirmed_->state);
  while (is_due()) settle_oldest(&*confirmed_, overruled);
}

void Track::settle_oldest(const Confirmation* by, bool overruled) {
  SettledTick settled{.steps = std::move(open_.begin()->second),
                      .confirmed = by != nullptr ? by->seq : 0,
                      .is_final = (by != nullptr || is_server_) && !status_->partial,
                      .overruled = overruled};
  open_.erase(open_.begin());
  if (by != nullptr && !by->state) settled.result = settled.steps.latest.after;
  if (by != nullptr && by->state && by->tick == settled.tick()) settled.result = by->state;
  on_settled_(settled_.add(std::move(settled)));
}

void Track::interrupt() {
  constexpr std::size_t kMostInFlight = 128;
  if (!is_server_ && open_.size() > kMostInFlight) unconfirmed_ += open_.size();
  while (!open_.empty()) settle_oldest(nullptr, false);
  head_.reset();
  replay_reach_.reset();
  is_interrupted_ = true;
}

}  // namespace hindsight::replay::ticks

#include "replay/summary/tick_counts.hpp"

#include <utility>

#include "replay/ticks/values/value.hpp"

namespace hindsight::replay {

void TickCounter::count(const ticks::Move& move, const EventBody& body) {
  timelines_.resize(progress_.timelines().size());
  Predictions& predictions = timelines_[move.timeline];
  if (move.kind == ticks::Move::Kind::confirmation) {
    count_confirmation(move.tick, predictions, std::get<event::TickConfirmed>(body).state);
  } else {
    count_step(move, predictions, std::get<event::TickSimulated>(body).after);
  }
}

void TickCounter::count_step(const ticks::Move& move, Predictions& predictions, std::string_view result) {
  if (move.kind == ticks::Move::Kind::advance) {
    ++counts_->predicted;
    // Any that are there are left from an earlier world.
    predictions.results.erase(predictions.results.lower_bound(move.tick), predictions.results.end());
  }
  if (move.kind == ticks::Move::Kind::rollback) {
    counts_->rollback_depths.add(move.depth);
    predictions.rollback_is_counted = std::exchange(predictions.next_rollback_is_counted, false);
  }
  const std::uint64_t digest = ticks::digest_of(result);
  std::uint64_t& latest = predictions.results.try_emplace(move.tick, digest).first->second;
  if (std::exchange(latest, digest) != digest && !std::exchange(predictions.rollback_is_counted, true))
    ++counts_->corrections;
  if (predictions.results.size() > kMostUnconfirmed) predictions.results.erase(predictions.results.begin());
}

void TickCounter::count_confirmation(std::uint64_t tick, Predictions& predictions, std::string_view state) {
  const std::uint64_t* predicted = find_in(predictions.results, tick);
  const bool was_wrong = predicted != nullptr && !state.empty() && *predicted != ticks::digest_of(state);
  predictions.results.erase(predictions.results.begin(), predictions.results.upper_bound(tick));
  if (!was_wrong) return;
  ++counts_->corrections;
  predictions.next_rollback_is_counted = !predictions.results.empty();
}

}  // namespace hindsight::replay

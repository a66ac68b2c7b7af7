#include "replay/live/live_verifier.hpp"

#include <algorithm>

namespace hindsight::replay {

LiveVerifier::LiveVerifier(storage::History& history, LiveOptions options, LiveListener listener,
                           const Progress& from, std::vector<std::string> matches)
    : history_(&history),
      options_(std::move(options)),
      listener_(std::move(listener)),
      selected_(std::move(matches)),
      next_(from.next) {
  for (const std::string& name : from.open_matches) open_match(name, wall_clock_now());
}

void LiveVerifier::open_match(const std::string& name, WallTime now) {
  matches_[name] = std::make_unique<LiveMatch>(name, *history_, next_ - 1, now, options_, listener_);
}

// Silence is judged by the times of receipt, so that falling behind is not mistaken for it.
bool LiveVerifier::work() {
  constexpr std::uint64_t kEventsPerTurn = 100'000;
  constexpr std::uint64_t kPositionsPerTurn = 2048;
  const storage::History::Wanted is_selected = [this](const storage::Envelope& envelope) {
    return selected_.empty() || std::ranges::find(selected_, envelope.match) != selected_.end();
  };
  const WallTime now = wall_clock_now();
  const storage::Position end = history_->end();
  const storage::Position last = std::min(end, next_ + kPositionsPerTurn);
  std::optional<WallTime> received;
  for (std::uint64_t events = 0; next_ < last && events < kEventsPerTurn;) {
    const std::shared_ptr<const storage::LogRecord> entry = history_->at(next_++, is_selected);
    if (!entry) continue;
    events += entry->envelope.events();
    received = std::min(entry->envelope.receipt.time, now);
    if (const auto match = matches_.find(entry->envelope.match); match != matches_.end()) {
      match->second->take(*entry, *received);
    } else {
      open_match(entry->envelope.match, *received);
    }
  }
  if (next_ >= end) {
    settle(now);
  } else if (received) {
    settle(*received);
  }
  return next_ < end;
}

void LiveVerifier::settle(WallTime now) {
  constexpr std::chrono::milliseconds kInterval(100);
  if (std::chrono::abs(now - settled_at_) < kInterval) return;
  settled_at_ = now;
  for (auto match = matches_.begin(); match != matches_.end();) {
    if (match->second->is_stale()) open_match(match->first, now);
    match = match->second->settle(now) ? matches_.erase(match) : std::next(match);
  }
}

storage::Position LiveVerifier::settled() const {
  storage::Position first = next_;
  for (const auto& [name, match] : matches_) {
    if (match->is_ending() || match->is_stale()) first = std::min(first, match->position());
  }
  return first;
}

Progress LiveVerifier::progress() const {
  Progress progress{next_};
  for (const auto& [name, match] : matches_) progress.open_matches.push_back(name);
  return progress;
}

}  // namespace hindsight::replay

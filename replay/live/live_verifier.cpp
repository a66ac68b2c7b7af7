#include "replay/live/live_verifier.hpp"

#include <algorithm>

namespace hindsight::replay {

LiveVerifier::LiveVerifier(storage::History& history, LiveOptions options, LiveListener listener,
                           WallTime now, const Progress& from, std::vector<std::string> matches)
    : history_(&history),
      options_(std::move(options)),
      listener_(std::move(listener)),
      selected_(std::move(matches)),
      next_(from.next) {
  for (const std::string& name : from.open_matches) open_match(name, now);
}

void LiveVerifier::open_match(const std::string& name, WallTime now) {
  matches_[name] = std::make_unique<LiveMatch>(name, *history_, next_ - 1, now, options_, listener_);
}

// Silence is judged by the times of receipt, so that falling behind is not mistaken for it.
bool LiveVerifier::work(WallTime now) {
  constexpr std::uint64_t kEventsPerTurn = 100'000;
  constexpr std::uint64_t kPositionsPerTurn = 2048;
  const storage::History::Wanted is_selected = [this](const storage::Envelope& envelope) {
    return selected_.empty() || std::ranges::find(selected_, envelope.match) != selected_.end();
  };
  const storage::Position end = history_->end();
  const storage::Position last = std::min(end, next_ + kPositionsPerTurn);
  std::optional<WallTime> received;
  for (std::uint64_t events = 0; next_ < last && events < kEventsPerTurn;) {
    const std::shared_ptr<const storage::LogRecord> record = history_->at(next_++, is_selected);
    if (!record) continue;
    events += record->envelope.events();
    received = std::min(record->envelope.receipt.time, now);
    if (const auto match = matches_.find(record->envelope.match); match != matches_.end()) {
      match->second->take(*record, *received);
    } else {
      open_match(record->envelope.match, *received);
    }
  }
  if (next_ >= end) {
    expire(now);
  } else if (received) {
    expire(*received);
  }
  return next_ < end;
}

void LiveVerifier::expire(WallTime now) {
  constexpr std::chrono::milliseconds kInterval(100);
  if (std::chrono::abs(now - expired_at_) < kInterval) return;
  expired_at_ = now;
  for (auto match = matches_.begin(); match != matches_.end();) {
    if (match->second->is_stale()) open_match(match->first, now);
    const bool is_over = match->second->expire(now);
    if (is_over) match->second->finish();
    match = is_over ? matches_.erase(match) : std::next(match);
  }
}

void LiveVerifier::finish(WallTime now) {
  for (auto& [name, match] : matches_) {
    if (match->is_stale()) open_match(name, now);
    match->finish();
  }
  matches_.clear();
}

storage::Position LiveVerifier::checked_end() const {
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

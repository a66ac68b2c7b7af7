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
  for (const std::string& name : from.open_matches) open_match(name, next_ - 1, now);
}

LiveMatch& LiveVerifier::open_match(const std::string& name, std::optional<storage::Position> through,
                                    WallTime now) {
  return *(matches_[name] = std::make_unique<LiveMatch>(name, *history_, through, now, options_, listener_));
}

// Sorts a stretch of the log by match, and then checks each match's part in one go, which keeps its state in
// the processor's caches and lets its batches be read from the disk in runs. Returns when the last of them
// came.
std::optional<WallTime> LiveVerifier::check_turn(storage::Position end, WallTime now) {
  constexpr std::uint64_t kEventsPerTurn = 1'000'000;
  std::uint64_t events = 0;
  std::optional<WallTime> received;
  std::vector<LiveMatch*> to_check;
  // The last batch of each match that is not in memory, and may have a past in the log.
  std::map<std::string, std::pair<storage::Position, WallTime>> to_read;
  const auto take = [&](const storage::EnvelopeRow& row) {
    events += row.seqs.events();
    if (!selected_.empty() && std::ranges::find(selected_, row.match) == selected_.end()) return;
    received = std::min(row.received, now);
    const auto known = matches_.find(row.match);
    if (known == matches_.end() && !row.opens_match) {
      to_read[std::string(row.match)] = {row.position, *received};
      return;
    }
    LiveMatch& match =
        known != matches_.end() ? *known->second : open_match(std::string(row.match), {}, *received);
    if (match.take(row, *received)) to_check.push_back(&match);
  };
  std::vector<storage::SharedBlock> holders;
  while (next_ < end && events < kEventsPerTurn)
    next_ = history_->read_rows(next_, end, holders.emplace_back(), take);
  for (LiveMatch* match : to_check) match->check();
  for (const auto& [name, last] : to_read) open_match(name, last.first, last.second);
  return received;
}

// Silence is judged by the times of receipt, so that falling behind is not mistaken for it.
bool LiveVerifier::work(WallTime now) {
  const storage::Position end = history_->end();
  const std::optional<WallTime> received = check_turn(end, now);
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
    if (match->second->is_stale()) open_match(match->first, next_ - 1, now);
    const bool is_over = match->second->expire(now);
    if (is_over) match->second->finish();
    match = is_over ? matches_.erase(match) : std::next(match);
  }
}

void LiveVerifier::finish(WallTime now) {
  for (auto& [name, match] : matches_) {
    if (match->is_stale()) open_match(name, next_ - 1, now);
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

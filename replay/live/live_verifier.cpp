#include "replay/live/live_verifier.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

#include "base/os/parallel.hpp"

namespace hindsight::replay {
namespace {

template <class... Arguments>
std::function<void(Arguments...)> one_at_a_time(std::mutex& mutex, std::function<void(Arguments...)> call) {
  return [&mutex, call = std::move(call)](Arguments... arguments) {
    const std::scoped_lock lock(mutex);
    call(std::forward<Arguments>(arguments)...);
  };
}

}  // namespace

LiveVerifier::LiveVerifier(storage::History& history, LiveOptions options, LiveListener listener,
                           WallTime now, const Progress& from, std::vector<std::string> matches)
    : history_(&history),
      options_(std::move(options)),
      listener_(std::move(listener)),
      selected_(std::move(matches)),
      next_(from.next) {
  // These two are all that LiveMatch::check() calls.
  listener_.on_finding = one_at_a_time(listener_mutex_, std::move(listener_.on_finding));
  listener_.on_problem = one_at_a_time(listener_mutex_, std::move(listener_.on_problem));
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
  // A turn reads part of a run of every source, so a short one would unpack each run several times.
  constexpr std::uint64_t kEventsPerTurn = 4'000'000;
  constexpr std::uint64_t kEventsWorthAThread = 50'000;
  std::uint64_t events = 0;
  std::optional<WallTime> received;
  std::vector<LiveMatch*> to_check;
  boost::unordered_flat_map<std::string_view, LiveMatch*, std::hash<std::string_view>> by_name;  // The same.
  // The last batch of each match that is not in memory, and may have a past in the log.
  std::map<std::string, std::pair<storage::Position, WallTime>> to_read;
  const auto take = [&](const storage::EnvelopeRow& row) {
    events += row.seqs.events();
    if (!selected_.empty() && std::ranges::find(selected_, row.match) == selected_.end()) return;
    received = std::min(row.received, now);
    if (const auto taking = by_name.find(row.match); taking != by_name.end())
      return taking->second->take(row, *received);
    if (row.opens_match && !matches_.contains(row.match)) open_match(std::string(row.match), {}, *received);
    const auto known = matches_.find(row.match);
    if (known == matches_.end()) {
      to_read[std::string(row.match)] = {row.position, *received};
      return;
    }
    by_name.emplace(known->first, to_check.emplace_back(known->second.get()));
    known->second->take(row, *received);
  };
  std::vector<storage::SharedBlock> holders;
  while (next_ < end && events < kEventsPerTurn) next_ = history_->read_rows(next_, end, holders, take);

  std::optional<storage::LogView> log;
  if (std::ranges::any_of(to_check, &LiveMatch::needs_log)) log = history_->view_through(next_ - 1);
  run_in_parallel(to_check.size(), std::min<std::uint64_t>(options_.threads, events / kEventsWorthAThread),
                  [&](std::size_t index) { to_check[index]->check(log); });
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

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
      next_(from.next),
      mark_(from.mark),
      resting_(options_.rules.match_memory) {
  // These two are all that LiveMatch::check() calls.
  listener_.on_finding = one_at_a_time(listener_mutex_, std::move(listener_.on_finding));
  listener_.on_problem = one_at_a_time(listener_mutex_, std::move(listener_.on_problem));
  for (const std::string& name : from.open_matches) read_match(name, next_ - 1, now);
}

// It takes the place of any match of that name, whose memory is freed first.
void LiveVerifier::read_match(const std::string& name, storage::Position through, WallTime now) {
  matches_.erase(name);
  auto match = std::make_unique<LiveMatch>(name, *history_, through, now, options_, listener_);
  if (!match->is_empty()) matches_.emplace(name, std::move(match));
}

void LiveVerifier::read_stale_matches() {
  std::vector<std::pair<std::string, WallTime>> stale;
  for (const auto& [name, match] : matches_) {
    if (match->is_stale()) stale.emplace_back(name, match->last_heard());
  }
  for (const auto& [name, heard] : stale) read_match(name, next_ - 1, heard);
}

// A stretch of the log, sorted by match.
struct LiveVerifier::Turn {
  std::uint64_t events = 0;
  std::size_t opened = 0;            // Matches that are new to the log.
  std::optional<WallTime> received;  // When its last batch came.
  std::vector<LiveMatch*> to_check;
  boost::unordered_flat_map<std::string_view, LiveMatch*, std::hash<std::string_view>> by_name;  // The same.
  // The last batch of each match that is not in memory, and may have a past in the log.
  std::map<std::string, std::pair<storage::Position, WallTime>> to_read;
  std::vector<storage::PositionRange> pruned;

  bool is_full() const {
    // A turn reads part of a run of every source, so a short one would unpack each run several times.
    constexpr std::uint64_t kMostEvents = 4'000'000;
    // No match ends during a turn.
    constexpr std::size_t kMostNewMatches = 1024;
    return events >= kMostEvents || opened + to_read.size() >= kMostNewMatches;
  }
};

void LiveVerifier::take(const storage::EnvelopeRow& row, WallTime now, Turn& turn) {
  if (!row.is_batch()) {
    std::ranges::copy(row.envelope().pruned, std::back_inserter(turn.pruned));
    return;
  }
  turn.events += row.seqs.events();
  if (!selected_.empty() && std::ranges::find(selected_, row.match) == selected_.end()) return;
  const WallTime received = *(turn.received = std::min(row.received, now));
  if (const auto taking = turn.by_name.find(row.match); taking != turn.by_name.end())
    return taking->second->take(row, received);

  auto known = matches_.find(row.match);
  if (known == matches_.end()) {
    std::string name(row.match);
    std::unique_ptr<LiveMatch> match = resting_.take(name);
    if (!match && row.opens_match) {
      match = std::make_unique<LiveMatch>(name, *history_, std::nullopt, received, options_, listener_);
      ++turn.opened;
    }
    if (!match) {
      turn.to_read[std::move(name)] = {row.position, received};
      return;
    }
    known = matches_.emplace(std::move(name), std::move(match)).first;
  }
  turn.by_name.emplace(known->first, turn.to_check.emplace_back(known->second.get()));
  known->second->take(row, received);
}

// Checks each match's part of a turn in one go, which keeps its state in the processor's caches and lets its
// batches be read from the disk in runs. Returns when the last of them came.
std::optional<WallTime> LiveVerifier::check_turn(storage::Position end, WallTime now) {
  constexpr std::uint64_t kEventsWorthAThread = 50'000;
  Turn turn;
  std::vector<storage::SharedBlock> holders;
  while (next_ < end && !turn.is_full())
    next_ = history_->read_rows(next_, end, holders, [&](const auto& row) { take(row, now, turn); });

  if (mark_.end != next_) mark_ = history_->mark_at(next_);

  // A play must not be judged together with one that was pruned before it.
  if (!turn.pruned.empty()) {
    std::ranges::sort(turn.pruned, {}, &storage::PositionRange::first);
    for (const auto& [name, match] : matches_) match->take_pruning(turn.pruned);
    resting_.forget_pruned(turn.pruned);
  }
  std::optional<storage::LogView> log;
  if (std::ranges::any_of(turn.to_check, &LiveMatch::needs_log)) log = history_->view_through(next_ - 1);
  run_in_parallel(turn.to_check.size(),
                  std::min<std::uint64_t>(options_.threads, turn.events / kEventsWorthAThread),
                  [&](std::size_t index) { turn.to_check[index]->check(log); });
  for (const auto& [name, last] : turn.to_read) read_match(name, last.first, last.second);
  return turn.received;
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
  read_stale_matches();
  for (auto each = matches_.begin(); each != matches_.end();) {
    auto& [name, match] = *each;
    if (!match->expire(now)) {
      ++each;
      continue;
    }
    match->finish();
    if (match->is_worth_keeping()) resting_.add(name, std::move(match));
    each = matches_.erase(each);
  }
  resting_.forget_idle(now);
}

void LiveVerifier::finish() {
  read_stale_matches();
  for (const auto& [name, match] : matches_) match->finish();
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
  Progress progress{.next = next_, .mark = mark_};
  for (const auto& [name, match] : matches_) progress.open_matches.push_back(name);
  return progress;
}

}  // namespace hindsight::replay

#include "services/recorder/retention.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/terminal/printable.hpp"

namespace hindsight::recorder {
namespace {

constexpr std::chrono::milliseconds kTurn(8);
// A match that takes longer than this more is pruned over several turns, from its start on.
constexpr std::chrono::milliseconds kTimeToFinishAMatch(20);

}  // namespace

bool Retention::work(storage::LogWriter& log, Metrics& metrics) {
  if (Clock::now() < look_at_) return false;
  try {
    if (!state_) {
      state_.emplace(State{storage::IdleMatchWalk(log.view())});
      if (options_.max_bytes) state_->size_target.emplace(*options_.max_bytes);
    }
    if (const auto locked = lock_holds(log, metrics); locked && take_turn(log, metrics)) return true;
  } catch (...) {
    state_.reset();
    throw;
  }
  look_at_ = Clock::now() + std::chrono::milliseconds(450);
  return false;
}

// With no time left, a turn enters no other match.
void Retention::finish_match(storage::LogWriter& log, Metrics& metrics) {
  if (!state_ || !state_->walk.is_in_match()) return;
  const auto locked = lock_holds(log, metrics);
  while (locked && state_->walk.is_in_match()) prune(log, metrics, Clock::now());
}

// Has the walk spare them. Empty if nothing may be pruned just now.
std::optional<storage::LockedHolds> Retention::lock_holds(storage::LogWriter& log, Metrics& metrics) {
  std::optional<storage::LockedHolds> locked;
  std::string fault;
  try {
    locked = storage::LockedHolds::try_lock(log.directory());
    if (locked) state_->walk.spare(locked->holds());
  } catch (const storage::UnreadableHolds& error) {
    fault = error.what();
  }
  if (std::exchange(holds_fault_, fault) == fault) return locked;
  if (!fault.empty()) spdlog::error("{}", printable(fault));
  metrics.set_side_fault("retention", fault);
  return locked;
}

bool Retention::take_turn(storage::LogWriter& log, Metrics& metrics) {
  const Clock::time_point deadline = Clock::now() + kTurn;
  State& state = *state_;
  if (state.size_target && !state.is_freeing && !state.walk.is_in_match()) {
    state.bytes_to_free = state.size_target->bytes_to_free(log, metrics, state.walk, deadline);
    state.is_freeing = state.bytes_to_free != 0;
    if (state.size_target->is_counting()) return true;
  }
  const bool has_more = prune(log, metrics, deadline);
  if (!has_more && std::exchange(state.is_freeing, false)) {
    state.bytes_to_free = 0;
    log.request_reclaim();
  }
  reclaim_if_due(log);
  if (untold_matches_ != 0 && !has_more && Clock::now() >= tell_at_) {
    tell_at_ = Clock::now() + std::chrono::minutes(1);
    spdlog::info("pruned {} match{}", untold_matches_, untold_matches_ == 1 ? "" : "es");
    untold_matches_ = 0;
  }
  return has_more;
}

// A match that has had no batch since then is to be pruned. Empty if none is.
std::optional<WallTime> Retention::prunable_before() const {
  std::optional<std::chrono::seconds> age = options_.max_age;
  if (state_->bytes_to_free != 0) age = std::min(age.value_or(kShortestIdleTime), kShortestIdleTime);
  return age ? std::optional(wall_clock_now() - *age) : std::nullopt;
}

bool Retention::prune(storage::LogWriter& log, Metrics& metrics, Clock::time_point deadline) {
  using Search = storage::IdleMatchWalk::Search;
  State& state = *state_;
  const storage::LogView view = log.view();
  storage::PruningDraft draft;
  const auto take = [&](storage::SourceId source, storage::Run& run) {
    draft.add(source, run);
    state.bytes_to_free -= std::min(state.bytes_to_free, run.freeable_bytes());
    state.has_pruned_of_match = true;
  };
  std::uint64_t matches = 0;
  Search search = Search::found;
  while (search == Search::found) {
    if (!state.walk.is_in_match()) {
      const std::optional<WallTime> before = prunable_before();
      search = before ? state.walk.find(view, *before, deadline) : Search::none_left;
    } else if (state.walk.read(view, deadline + kTimeToFinishAMatch, take)) {
      matches += std::exchange(state.has_pruned_of_match, false) ? 1 : 0;
    } else {
      search = Search::time_is_up;
    }
  }
  if (search == Search::needs_repack) log.request_repack();
  log.prune(draft, {.time = wall_clock_now()});
  log.commit();
  state.walk.save(log.view());
  for (const std::string& match : state.walk.take_newly_spared())
    spdlog::info("match {} is due to be pruned, and is spared since it is held", printable(in_quotes(match)));
  if (!state.walk.is_in_match()) state.has_pruned_of_match = false;
  metrics.count_pruned(matches);
  untold_matches_ += matches;
  return search == Search::time_is_up;
}

// Reclaiming rewrites more than was pruned, so it gets at most a tenth of the time.
void Retention::reclaim_if_due(storage::LogWriter& log) {
  const Clock::time_point now = Clock::now();
  if (log.is_reclaiming()) return;
  if (const auto since = std::exchange(reclaiming_since_, std::nullopt))
    reclaim_at_ = now + 10 * (now - *since);
  if (!log.holds_pruned() || now < reclaim_at_) return;
  log.request_reclaim();
  reclaiming_since_ = now;
}

}  // namespace hindsight::recorder

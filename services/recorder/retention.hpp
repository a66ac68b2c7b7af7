#pragma once

#include <chrono>
#include <optional>

#include "services/recorder/size_target.hpp"

namespace hindsight::recorder {

struct RetentionOptions {
  std::optional<std::chrono::seconds> max_age{};
  std::optional<std::uint64_t> max_bytes{};
};

// Prunes a service's oldest matches, for their age or the log's size, but for those that are held.
// Acknowledgements wait while it works, so it works in short turns, and leaves repacking and compaction to
// other threads.
class Retention {
 public:
  explicit Retention(RetentionOptions options) : options_(options) {}

  // Takes one turn, and commits what it pruned. True if there is more to do at once. After it has thrown, it
  // starts again from what the log has.
  bool work(storage::LogWriter& log, Metrics& metrics);
  // Prunes the rest of a match that it is part way through, before the service stops.
  void finish_match(storage::LogWriter& log, Metrics& metrics);

 private:
  using Clock = std::chrono::steady_clock;

  struct State {
    storage::IdleMatchWalk walk;
    std::optional<SizeTarget> size_target{};
    std::uint64_t bytes_to_free = 0;
    bool is_freeing = false;  // For the size target, which must then not be asked.
    bool has_pruned_of_match = false;
  };

  std::optional<storage::LockedHolds> lock_holds(storage::LogWriter& log, Metrics& metrics);
  bool take_turn(storage::LogWriter& log, Metrics& metrics);
  bool prune(storage::LogWriter& log, Metrics& metrics, Clock::time_point deadline);
  std::optional<WallTime> prunable_before() const;
  void reclaim_if_due(storage::LogWriter& log);

  RetentionOptions options_;
  std::optional<State> state_;
  Clock::time_point look_at_;
  Clock::time_point reclaim_at_;
  std::optional<Clock::time_point> reclaiming_since_;
  std::uint64_t untold_matches_ = 0;
  Clock::time_point tell_at_;
  std::string holds_fault_;
};

}  // namespace hindsight::recorder

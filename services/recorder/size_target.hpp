#pragma once

#include <chrono>
#include <optional>

#include "services/metrics/metrics.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/upkeep/idle_match_walk.hpp"

namespace hindsight::recorder {

// A match that had a batch this lately may be in play, and is never pruned for the log's size.
inline constexpr std::chrono::seconds kShortestIdleTime(5);

// Of all the files under it, though some may be deleted meanwhile.
std::uint64_t bytes_in(const std::filesystem::path& directory);

// Works out how much to prune so that a log stays under a size. Pruning cannot remove what the audit keeps,
// or a match in play, so it first counts what the finished matches would free.
class SizeTarget {
 public:
  explicit SizeTarget(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

  // How many bytes to free, starting with the next match of `oldest`; mostly none. After any other answer,
  // do not ask again until they are pruned and their reclaiming has been requested.
  std::uint64_t bytes_to_free(storage::LogWriter& log, Metrics& metrics, const storage::IdleMatchWalk& oldest,
                              storage::IdleMatchWalk::Deadline deadline);
  // It is counting, and should be asked again at once. The walk must not move on meanwhile.
  bool is_counting() const { return count_.has_value(); }

 private:
  using Clock = std::chrono::steady_clock;

  struct Count {
    storage::IdleMatchWalk walk;
    Clock::time_point began = Clock::now();
    std::uint64_t freeable = 0;
  };

  bool is_over(storage::LogWriter& log, Metrics& metrics);
  void report(bool can_be_met, Metrics& metrics);

  std::uint64_t most_bytes_;
  std::uint64_t size_ = 0;
  std::uint64_t tidy_size_ = 0;  // When it last held nothing but what it must.
  bool is_being_tidied_ = false;
  std::optional<Count> count_;
  Clock::time_point look_at_;
  std::optional<Clock::time_point> unmet_since_;
  bool is_reported_ = false;
};

}  // namespace hindsight::recorder

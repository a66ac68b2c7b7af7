#include "services/recorder/size_target.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

namespace hindsight::recorder {

std::uint64_t bytes_in(const std::filesystem::path& directory) {
  std::uint64_t bytes = 0;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(directory, gone)) {
    const std::uint64_t size = entry.is_directory(gone) ? bytes_in(entry.path()) : entry.file_size(gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

// The write-ahead log and the journal hold batches in a larger form, which it is no use pruning for.
bool SizeTarget::is_over(storage::LogWriter& log, Metrics& metrics) {
  if (log.is_reclaiming() || Clock::now() < look_at_) return false;
  look_at_ = Clock::now() + std::chrono::seconds(1);
  size_ = bytes_in(log.directory());
  const bool is_tidy = std::exchange(is_being_tidied_, false);
  if (is_tidy) tidy_size_ = size_;
  if (size_ <= most_bytes_) {
    report(true, metrics);
    return false;
  }
  if (is_tidy || (size_ <= tidy_size_ + most_bytes_ / 20 && !log.holds_pruned())) return true;
  log.request_repack();
  log.request_reclaim();
  is_being_tidied_ = true;
  return false;
}

std::uint64_t SizeTarget::bytes_to_free(storage::LogWriter& log, Metrics& metrics,
                                        const storage::IdleMatchWalk& oldest,
                                        storage::IdleMatchWalk::Deadline deadline) {
  using Search = storage::IdleMatchWalk::Search;
  if (!count_ && !is_over(log, metrics)) return 0;
  if (!count_) count_.emplace(Count{oldest});
  // The newest finished matches keep a tenth. Pruning goes a tenth further, so that it is not soon due again.
  const std::uint64_t tenth = most_bytes_ / 10;
  const std::uint64_t excess = size_ - most_bytes_;
  const storage::LogView view = log.view();
  const WallTime before = wall_clock_now() - kShortestIdleTime;
  const auto add = [this](storage::SourceId, const storage::Run& run) {
    count_->freeable += run.freeable_bytes();
  };
  while (count_->freeable < excess + 2 * tenth) {
    const Search search = count_->walk.find(view, before, deadline);
    // What came while the log was being tidied is still in the journal, so the next look tidies again.
    if (search == Search::needs_repack) tidy_size_ = 0;
    if (search == Search::none_left || search == Search::needs_repack) break;
    if (search == Search::time_is_up || !count_->walk.read(view, deadline, add)) return 0;
  }
  const Count count = *std::exchange(count_, std::nullopt);
  const bool can_be_met = count.freeable >= excess + tenth;
  report(can_be_met, metrics);
  // Deleting every match as it ends would not meet the target either, but the log must not grow unchecked.
  constexpr std::uint64_t kLeastKept = std::uint64_t{1} << 20U;
  const std::uint64_t kept = can_be_met ? tenth : std::max(most_bytes_ / 2, kLeastKept);
  const std::uint64_t bytes = std::min(excess + tenth, count.freeable - std::min(kept, count.freeable));
  if (!can_be_met) look_at_ = std::max(look_at_, Clock::now() + 20 * (Clock::now() - count.began));
  if (!can_be_met && bytes < tenth) return 0;
  is_being_tidied_ = true;
  return bytes;
}

// The matches that have only just ended may yet meet it, so it waits for those before it says that none can.
void SizeTarget::report(bool can_be_met, Metrics& metrics) {
  if (can_be_met) unmet_since_.reset();
  if (!can_be_met && !unmet_since_) unmet_since_ = Clock::now();
  const bool is_unmet = unmet_since_ && Clock::now() - *unmet_since_ > kShortestIdleTime;
  if (std::exchange(is_reported_, is_unmet) == is_unmet) return;
  metrics.set_size_target_unmet(is_unmet);
  if (!is_unmet) return spdlog::info("--max-size can be met again");
  spdlog::error(
      "--max-size cannot be met: the log has {} bytes against a target of {}, and most are of matches in "
      "play or held, or what the audit must keep. The newest matches are kept, and the log will grow: raise "
      "the target, or start a new log",
      size_, most_bytes_);
}

}  // namespace hindsight::recorder

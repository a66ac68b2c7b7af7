#include "services/recorder/housekeeping.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "storage/upkeep/pruning.hpp"

namespace hindsight::recorder {
namespace {

constexpr int kAppendFlags = O_WRONLY | O_CREAT | O_APPEND;
// A match that had a batch this lately may be in play, and is never pruned for its size.
constexpr auto kShortestIdleTime = std::chrono::seconds(5);

std::uint64_t bytes_in(const std::filesystem::path& directory) {
  std::uint64_t bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(
           directory, std::filesystem::directory_options::skip_permission_denied)) {
    std::error_code gone;
    const std::uint64_t size = entry.is_directory(gone) ? bytes_in(entry.path()) : entry.file_size(gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

}  // namespace

Housekeeping::Housekeeping(HousekeepingOptions options, std::filesystem::path log)
    : options_(std::move(options)), log_(std::move(log)) {
  if (!options_.checkpoint_file.empty()) File(options_.checkpoint_file, kAppendFlags).sync();
}

void Housekeeping::run(storage::LogWriter& log, bool is_last) {
  const Clock::time_point start = Clock::now();
  if ((options_.max_age || options_.max_bytes) && start >= prune_at_ && !is_last) {
    prune(log);
    // Batches wait meanwhile, so pruning gets at most a fiftieth of the time.
    prune_at_ =
        Clock::now() + std::max<Clock::duration>(std::chrono::seconds(1), 50 * (Clock::now() - start));
  }
  const bool due = is_last || start - checkpointed_at_ >= options_.checkpoint_interval;
  if (!options_.checkpoint_file.empty() && due && checkpointed_size_ != log.tree().size())
    append_checkpoint(log);
}

void Housekeeping::append_checkpoint(storage::LogWriter& log) {
  checkpointed_at_ = Clock::now();
  const auto checkpoint =
      storage::Checkpoint::of(log.id(), log.tree().size(), log.tree().root(), options_.signing_key);
  const std::string& path = options_.checkpoint_file;
  const storage::LogView view = log.view();
  std::optional<std::uint64_t> size_before;
  try {
    // Opened each time, so that the file can be moved away for safe keeping.
    File file(path, kAppendFlags);
    // Signing a log that was put back or rewritten would vouch for two histories.
    if (!checkpointed_size_ && file.size() != 0 &&
        !checkpoint.extends(storage::read_checkpoints(path).back(), view.tree())) {
      throw Error("the log does not extend the last one in {}; if that is meant, move the file away", path);
    }
    size_before = file.size();
    file.write(checkpoint.to_string());
    file.sync();
    checkpointed_size_ = checkpoint.size;
  } catch (const Error& error) {
    // Half a checkpoint would spoil the file, and is no reason to stop recording.
    std::error_code ignored;
    if (size_before) std::filesystem::resize_file(path, *size_before, ignored);
    spdlog::error("no checkpoint was kept: {}", printable(error.what()));
  }
}

void Housekeeping::prune(storage::LogWriter& log) const {
  const WallTime now = wall_clock_now();
  const std::uint64_t bytes = options_.max_bytes ? bytes_in(log_) : 0;
  // Going a tenth further leaves room, so that the next batch does not start pruning again.
  std::uint64_t excess =
      bytes > options_.max_bytes.value_or(bytes) ? bytes - *options_.max_bytes / 10 * 9 : 0;
  if (excess == 0 && !options_.max_age) return;
  std::uint64_t matches = 0;
  for (const storage::IdleMatch& match : storage::matches_idle_since(log.view(), now)) {
    const auto idle = now - match.last_received;
    const bool too_old = options_.max_age && idle > *options_.max_age;
    const bool in_the_way = excess > 0 && idle > kShortestIdleTime;
    if (!too_old && !in_the_way) break;
    const storage::MatchExtent extent = storage::extent_of(log.view(), match.name);
    storage::prune_extent(log, extent);
    excess -= std::min(excess, extent.bytes);
    ++matches;
  }
  if (matches == 0) return;
  log.reclaim_space();
  spdlog::info("pruned {} match{}", matches, matches == 1 ? "" : "es");
}

}  // namespace hindsight::recorder

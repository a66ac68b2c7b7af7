#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "storage/audit/checkpoint.hpp"
#include "storage/log/log_writer.hpp"

namespace hindsight::recorder {

struct HousekeepingOptions {
  std::string checkpoint_file{};
  std::chrono::duration<double> checkpoint_interval{60};
  std::optional<storage::SigningKey> signing_key{};

  std::optional<std::chrono::seconds> max_age{};
  std::optional<std::uint64_t> max_bytes{};
};

// What a recorder does between commits: it appends checkpoints to a file, and prunes old matches.
class Housekeeping {
 public:
  // Throws if the checkpoint file cannot be written.
  Housekeeping(HousekeepingOptions options, std::filesystem::path log);

  // With `is_last`, it writes a checkpoint whether or not one is due.
  void run(storage::LogWriter& log, bool is_last);

 private:
  using Clock = std::chrono::steady_clock;

  void append_checkpoint(storage::LogWriter& log);
  void prune(storage::LogWriter& log) const;

  HousekeepingOptions options_;
  std::filesystem::path log_;
  std::optional<std::uint64_t> checkpointed_size_;
  Clock::time_point checkpointed_at_ = Clock::now();
  Clock::time_point prune_at_;
};

}  // namespace hindsight::recorder

#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "services/metrics/metrics.hpp"
#include "storage/audit/checkpoint.hpp"
#include "storage/log/log_writer.hpp"

namespace hindsight::recorder {

struct CheckpointOptions {
  std::string file{};
  std::chrono::duration<double> interval{60};
  std::optional<storage::SigningKey> key{};
};

// Appends a log's checkpoints to a file as it grows. While it cannot, it reports that as a fault, and
// recording goes on.
class Checkpointer {
 public:
  // Throws if the file cannot be written.
  explicit Checkpointer(CheckpointOptions options);

  // With `is_last`, it writes one whether or not that is due.
  void work(storage::LogWriter& log, Metrics& metrics, bool is_last);

 private:
  using Clock = std::chrono::steady_clock;

  void write_if_due(storage::LogWriter& log, Metrics& metrics, bool is_last);
  void check_history(const storage::LogView& log, const storage::Checkpoint& now);
  void append(const storage::Checkpoint& checkpoint);

  CheckpointOptions options_;
  bool extends_file_ = false;  // The log is known to extend the file's last checkpoint.
  std::optional<std::uint64_t> checkpointed_size_;
  Clock::time_point checkpointed_at_ = Clock::now();
  std::optional<Clock::time_point> uncovered_since_;  // When the log was first seen past the last checkpoint.
  Clock::time_point retry_at_;
  std::string fault_;
};

}  // namespace hindsight::recorder

#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "services/metrics/metrics.hpp"
#include "services/recorder/checkpointer.hpp"
#include "services/recorder/requested_pruning.hpp"
#include "services/recorder/retention.hpp"
#include "storage/log/log_writer.hpp"

namespace hindsight::recorder {

// Where the write loop gets its batches: a recorder's publishers, or a worker's stream. The loop makes every
// call, on its own thread.
class BatchSupply {
 public:
  struct Gathered {
    std::size_t batches = 0;
    std::uint64_t bytes = 0;
    bool is_last = false;  // The loop ends after this group.
  };

  virtual ~BatchSupply() = default;

  // Waits for the next group of batches, for less than a second. The group may be empty.
  virtual Gathered gather() = 0;
  // True only if gather() would wait just now, so that the time is better spent on pruning.
  virtual bool is_idle() { return false; }
  // Appends that group, and returns how many of its events were new.
  virtual std::uint64_t append_to(storage::LogWriter& log) = 0;
  // One of these follows each group that is not empty. After a failure, any part of it may be in the log.
  virtual void on_committed() = 0;
  virtual void on_failed(const std::string& /*fault*/) {}
};

// What the loop does when the log cannot be written.
enum class OnDiskFault : std::uint8_t {
  reopen,  // Fail each group with the reason, and keep opening the log again until that works.
  stop,    // Throw from run().
};

struct WriteLoopOptions {
  std::filesystem::path log{};
  storage::WriterOptions writer{};
  OnDiskFault on_disk_fault = OnDiskFault::reopen;
  CheckpointOptions checkpoints{};  // With no file, none are kept.
  RetentionOptions retention{};
  // After each commit, and each opening of the log: how many envelopes are durable.
  std::function<void(std::uint64_t size)> on_durable{};
  std::vector<AfterPruning> after_pruning{};  // For a pruning that was asked for, in order.
};

// The loop that writes a service's log: it gathers a group of batches, appends and syncs them together, shows
// them to readers, and then lets the supply acknowledge them. So whoever reads after an acknowledgement gets
// that batch. Between groups it writes checkpoints and prunes.
class WriteLoop {
 public:
  // Throws if the log cannot be opened, or the file of checkpoints cannot be written.
  WriteLoop(WriteLoopOptions options, Metrics& metrics);

  // These two are only for before run(). The second commits what `change` does to the log.
  const std::string& log_id() const { return log_->id(); }
  void change_log(const std::function<void(storage::LogWriter&)>& change);
  // Works on the caller's thread until the supply's last group is done. What gather() throws passes through.
  void run(BatchSupply& supply);

 private:
  void open_log();
  void take_groups(BatchSupply& supply);
  void measure_log();
  void commit(BatchSupply& supply, std::uint64_t bytes);
  bool keep_house(bool is_last);
  void attempt(const std::function<void()>& work);

  WriteLoopOptions options_;
  Metrics* metrics_;
  std::optional<Checkpointer> checkpointer_;
  std::optional<Retention> retention_;
  std::unique_ptr<storage::LogWriter> log_;  // Null during a fault.
  std::optional<RequestedPruning> requests_;
  bool is_waiting_ = false;  // For work of other threads, whose next step should not wait for a batch.
  std::chrono::steady_clock::time_point measure_at_;
  std::string fault_;
  std::chrono::steady_clock::time_point reopen_at_;
};

}  // namespace hindsight::recorder

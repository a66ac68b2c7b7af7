#pragma once

#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>
#include <variant>

#include "services/metrics/metrics.hpp"
#include "services/recorder/destination.hpp"
#include "storage/log/log_writer.hpp"

namespace hindsight::recorder {

struct CommitHooks {
  Destination::OnOutcomes on_outcomes;
  // Runs between commits, at least once a second, and commits whatever it writes.
  std::function<void(storage::LogWriter&, bool is_last)> housekeeping{};
  // After each commit, and each opening of the log: how many envelopes are durable.
  std::function<void(std::uint64_t size)> on_durable{};
};

// Writes batches to the log on a thread of its own. All that arrives during one sync shares the next. When
// the disk fails it refuses batches, with the reason, and keeps opening the log again until that works.
class Committer final : public Destination {
 public:
  // Throws if the log cannot be opened.
  Committer(std::filesystem::path directory, storage::WriterOptions options, CommitHooks hooks,
            Metrics& metrics);
  // Commits what was dispatched.
  ~Committer() override;

  // Hashing and compressing are most of the work. The caller's thread does them for small batches, and for
  // large ones while the writing thread is behind.
  void submit(Ticket ticket, storage::Receipt receipt, SealedBatch checked) override;
  void dispatch() override;

 private:
  struct Submission {
    Ticket ticket;
    storage::Receipt receipt;
    std::variant<SealedBatch, storage::PreparedBatch> batch;
  };

  void run();
  std::vector<Outcome> commit(std::vector<Submission>& group);
  void open_log();
  void attempt(const std::function<void()>& work);

  std::filesystem::path directory_;
  storage::WriterOptions options_;
  CommitHooks hooks_;
  Metrics* metrics_;
  std::vector<Submission> submitted_;  // The caller's thread only.
  std::atomic<std::size_t> unprepared_bytes_ = 0;

  std::unique_ptr<storage::LogWriter> log_;  // Null during a fault.
  std::string fault_;
  std::chrono::steady_clock::time_point reopen_at_;

  std::mutex mutex_;
  std::condition_variable dispatched_;
  std::vector<Submission> queue_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace hindsight::recorder

#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "services/intake/destination.hpp"
#include "services/recorder/write_loop.hpp"

namespace hindsight::recorder {

// Hands publishers' batches to the write loop, which it runs on a thread of its own. All that arrives during
// one sync shares the next. While the disk fails, it refuses batches with the reason.
class Committer final : public intake::Destination, private BatchSupply {
 public:
  // Throws if the log cannot be opened.
  Committer(WriteLoopOptions options, OnOutcomes on_outcomes, Metrics& metrics);
  // Commits what was dispatched.
  ~Committer() override;

  bool sees_conflicts() const override { return true; }
  void submit(intake::ReplyTo reply_to, storage::Receipt receipt, storage::PreparedBatch batch) override;
  void dispatch() override;

 private:
  struct Submission {
    intake::ReplyTo reply_to;
    storage::Receipt receipt;
    storage::PreparedBatch batch;
  };

  void let_batches_gather();
  Gathered gather() override;
  bool is_idle() override;
  std::uint64_t append_to(storage::LogWriter& log) override;
  void on_committed() override;
  void on_failed(const std::string& fault) override;

  OnOutcomes on_outcomes_;
  std::vector<Submission> submitted_;  // The caller's thread only.

  // The writing thread only.
  WriteLoop loop_;
  std::vector<Submission> group_;
  std::vector<intake::Outcome> outcomes_;
  std::chrono::steady_clock::time_point counted_since_;
  std::size_t recent_batches_ = 0;  // Committed since then.

  std::mutex mutex_;
  std::condition_variable dispatched_;
  std::vector<Submission> queue_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace hindsight::recorder

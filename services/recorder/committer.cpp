#include "services/recorder/committer.hpp"

#include <algorithm>
#include <utility>

namespace hindsight::recorder {

Committer::Committer(WriteLoopOptions options, OnOutcomes on_outcomes, Metrics& metrics)
    : on_outcomes_(std::move(on_outcomes)), loop_(std::move(options), metrics) {
  thread_ = std::thread([this] { loop_.run(*this); });
}

Committer::~Committer() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  dispatched_.notify_one();
  thread_.join();
}

void Committer::submit(intake::ReplyTo reply_to, storage::Receipt receipt, storage::PreparedBatch batch) {
  // Freed here and now, the same memory takes the next batch while it is still in the processor's cache.
  if (batch.form() == storage::Form::packed) std::string().swap(batch.sent);
  submitted_.push_back({std::move(reply_to), std::move(receipt), std::move(batch)});
}

void Committer::dispatch() {
  if (submitted_.empty()) return;
  {
    const std::scoped_lock lock(mutex_);
    std::ranges::move(submitted_, std::back_inserter(queue_));
  }
  submitted_.clear();
  dispatched_.notify_one();
}

// Syncing without a pause would use up whatever processor time ingest leaves, and live verification would
// starve. So under a heavy load commits are spaced out, and under a light one they are not delayed at all.
void Committer::let_batches_gather() {
  constexpr std::chrono::milliseconds kSpacing(10);
  constexpr std::size_t kHeavyLoad = 300;  // Batches in that time.
  const auto now = std::chrono::steady_clock::now();
  recent_batches_ += group_.size();
  if (now < counted_since_ + kSpacing && recent_batches_ < kHeavyLoad) return;
  std::this_thread::sleep_until(counted_since_ + kSpacing);
  counted_since_ = std::chrono::steady_clock::now();
  recent_batches_ = 0;
}

BatchSupply::Gathered Committer::gather() {
  constexpr auto kLongestWait = std::chrono::milliseconds(500);
  let_batches_gather();
  group_.clear();
  std::unique_lock lock(mutex_);
  dispatched_.wait_for(lock, kLongestWait, [this] { return stopping_ || !queue_.empty(); });
  group_.swap(queue_);
  Gathered gathered{.batches = group_.size(), .is_last = stopping_};
  lock.unlock();
  for (const Submission& submission : group_) gathered.bytes += submission.reply_to.bytes;
  return gathered;
}

bool Committer::is_idle() {
  const std::scoped_lock lock(mutex_);
  return queue_.empty() && !stopping_;
}

std::uint64_t Committer::append_to(storage::LogWriter& log) {
  std::uint64_t events = 0;
  for (auto& [reply_to, receipt, batch] : group_) {
    const storage::Appended appended = log.append(batch, receipt);
    outcomes_.push_back(appended.conflict
                            ? intake::Outcome{reply_to, ingest::RefusalKind::conflict, *appended.conflict}
                            : intake::Outcome{reply_to});
    events += appended.new_events;
  }
  return events;
}

void Committer::on_committed() { on_outcomes_(std::exchange(outcomes_, {})); }

void Committer::on_failed(const std::string& fault) {
  outcomes_.clear();
  for (const Submission& submission : group_)
    outcomes_.push_back({submission.reply_to, ingest::RefusalKind::unavailable, fault});
  on_outcomes_(std::exchange(outcomes_, {}));
}

}  // namespace hindsight::recorder

#include "services/recorder/committer.hpp"

#include <spdlog/spdlog.h>

#include "base/terminal/printable.hpp"

namespace hindsight::recorder {
namespace {

constexpr auto kReopenInterval = std::chrono::milliseconds(500);

}  // namespace

Committer::Committer(std::filesystem::path directory, storage::WriterOptions options, CommitHooks hooks,
                     Metrics& metrics)
    : directory_(std::move(directory)),
      options_(std::move(options)),
      hooks_(std::move(hooks)),
      metrics_(&metrics) {
  open_log();
  thread_ = std::thread([this] { run(); });
}

Committer::~Committer() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  dispatched_.notify_one();
  thread_.join();
}

void Committer::open_log() {
  log_ = std::make_unique<storage::LogWriter>(directory_, options_);
  if (hooks_.on_durable) hooks_.on_durable(log_->tree().size());
}

void Committer::submit(Ticket ticket, storage::Receipt receipt, SealedBatch checked) {
  // About a millisecond's work. With small batches it is this thread that has no time to spare.
  constexpr std::size_t kMostUnpreparedBytes = std::size_t{512} << 10U;
  const std::size_t bytes = checked.bytes.size();
  if (bytes >= storage::kCompressFromBytes && unprepared_bytes_ < kMostUnpreparedBytes) {
    unprepared_bytes_ += bytes;
    submitted_.push_back({std::move(ticket), std::move(receipt), std::move(checked)});
  } else {
    submitted_.push_back({std::move(ticket), std::move(receipt), storage::prepare(std::move(checked))});
  }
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

void Committer::run() {
  std::vector<Submission> group;
  for (bool stopping = false; !stopping; group.clear()) {
    {
      std::unique_lock lock(mutex_);
      dispatched_.wait_for(lock, kReopenInterval, [this] { return stopping_ || !queue_.empty(); });
      group.swap(queue_);
      unprepared_bytes_ = 0;
      stopping = stopping_;
    }
    if (!log_ && std::chrono::steady_clock::now() >= reopen_at_) attempt([this] { open_log(); });
    if (!group.empty()) hooks_.on_outcomes(commit(group));
    if (log_ && hooks_.housekeeping) attempt([&] { hooks_.housekeeping(*log_, stopping); });
    if (log_ && hooks_.on_durable) hooks_.on_durable(log_->tree().size());
  }
}

std::vector<Outcome> Committer::commit(std::vector<Submission>& group) {
  std::vector<Outcome> outcomes;
  const auto write_group = [&] {
    std::uint64_t events = 0;
    std::uint64_t bytes = 0;
    for (auto& [ticket, receipt, batch] : group) {
      if (auto* sealed = std::get_if<SealedBatch>(&batch)) batch = storage::prepare(std::move(*sealed));
      const storage::Appended appended = log_->append(std::get<storage::PreparedBatch>(batch), receipt);
      outcomes.push_back(appended.conflict
                             ? Outcome{ticket, ingest::RefusalKind::conflict, *appended.conflict}
                             : Outcome{ticket});
      events += appended.new_events;
      bytes += ticket.bytes;
    }
    const auto start = std::chrono::steady_clock::now();
    log_->commit();
    metrics_->count_commit(events, bytes, std::chrono::steady_clock::now() - start);
    // Opening can work on a disk that is still full, so only a write proves that the fault is over.
    if (events == 0 || std::exchange(fault_, {}).empty()) return;
    spdlog::info("the log can be written again");
    metrics_->set_fault({});
  };
  if (log_) attempt(write_group);
  if (log_) return outcomes;
  outcomes.clear();
  for (const Submission& submission : group)
    outcomes.push_back({submission.ticket, ingest::RefusalKind::unavailable, fault_});
  return outcomes;
}

void Committer::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    log_.reset();
    reopen_at_ = std::chrono::steady_clock::now() + kReopenInterval;
    if (fault_.empty())
      spdlog::error("{}; nothing is acknowledged until that is mended", printable(error.what()));
    fault_ = error.what();
    metrics_->set_fault(fault_);
  }
}

}  // namespace hindsight::recorder

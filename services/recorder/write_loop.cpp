#include "services/recorder/write_loop.hpp"

#include <spdlog/spdlog.h>

#include <thread>
#include <utility>

#include "base/terminal/printable.hpp"

namespace hindsight::recorder {

WriteLoop::WriteLoop(WriteLoopOptions options, Metrics& metrics)
    : options_(std::move(options)), metrics_(&metrics) {
  if (!options_.checkpoints.file.empty()) checkpointer_.emplace(options_.checkpoints);
  if (options_.retention.max_age || options_.retention.max_bytes) retention_.emplace(options_.retention);
  options_.writer.warn = [](const std::string& warning) { spdlog::warn("{}", printable(warning)); };
  open_log();
  requests_.emplace(options_.log, options_.after_pruning);
}

void WriteLoop::change_log(const std::function<void(storage::LogWriter&)>& change) {
  change(*log_);
  log_->commit();
  if (options_.on_durable) options_.on_durable(log_->tree().size());
}

void WriteLoop::open_log() {
  log_ = std::make_unique<storage::LogWriter>(options_.log, options_.writer);
  if (options_.on_durable) options_.on_durable(log_->tree().size());
}

// What a request has started on another thread may use the supply, so it ends with the loop.
void WriteLoop::run(BatchSupply& supply) {
  try {
    take_groups(supply);
  } catch (...) {
    requests_->abandon();
    throw;
  }
  requests_->abandon();
}

void WriteLoop::take_groups(BatchSupply& supply) {
  for (BatchSupply::Gathered group; !group.is_last;) {
    group = supply.gather();
    if (!log_ && std::chrono::steady_clock::now() >= reopen_at_) attempt([this] { open_log(); });
    if (group.batches != 0) {
      if (log_) attempt([&] { commit(supply, group.bytes); });
      log_ ? supply.on_committed() : supply.on_failed(fault_);
    }
    measure_log();
    while (log_ && keep_house(group.is_last) && supply.is_idle()) {
      if (is_waiting_) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    if (!log_) requests_->fail(fault_);
  }
}

void WriteLoop::measure_log() {
  const auto began = std::chrono::steady_clock::now();
  if (!metrics_->is_watched() || began < measure_at_) return;
  metrics_->set_log_size(bytes_in(options_.log));
  // A large log has thousands of files.
  measure_at_ = began + std::chrono::seconds(1) + 100 * (std::chrono::steady_clock::now() - began);
}

// Takes a short time. True if there is more to do at once.
bool WriteLoop::keep_house(bool is_last) {
  bool has_more = false;
  attempt([&] {
    const bool has_request = !is_last && requests_->work(*log_);
    if (retention_ && is_last) retention_->finish_match(*log_, *metrics_);
    has_more = retention_ && !is_last && retention_->work(*log_, *metrics_);
    log_->tend();
    is_waiting_ = !is_last && !has_more && (has_request || log_->is_reclaiming());
    if (checkpointer_) checkpointer_->work(*log_, *metrics_, is_last);
    if (options_.on_durable) options_.on_durable(log_->tree().size());
  });
  return has_more || is_waiting_;
}

void WriteLoop::commit(BatchSupply& supply, std::uint64_t bytes) {
  const std::uint64_t events = supply.append_to(*log_);
  const auto start = std::chrono::steady_clock::now();
  log_->commit();
  metrics_->count_commit(events, bytes, std::chrono::steady_clock::now() - start);
  if (options_.on_durable) options_.on_durable(log_->tree().size());
  // Opening can work on a disk that is still full, so only a write proves that the fault is over.
  if (events == 0 || std::exchange(fault_, {}).empty()) return;
  spdlog::info("the log can be written again");
  metrics_->set_fault({});
}

void WriteLoop::attempt(const std::function<void()>& work) {
  constexpr auto kReopenInterval = std::chrono::milliseconds(500);
  try {
    work();
  } catch (const std::exception& error) {
    if (options_.on_disk_fault == OnDiskFault::stop) throw;
    log_.reset();
    reopen_at_ = std::chrono::steady_clock::now() + kReopenInterval;
    if (fault_.empty())
      spdlog::error("{}; nothing is acknowledged until that is mended", printable(error.what()));
    fault_ = error.what();
    metrics_->set_fault(fault_);
  }
}

}  // namespace hindsight::recorder

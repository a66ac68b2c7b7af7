#include "services/recorder/checkpointer.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <utility>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::recorder {
namespace {

constexpr int kAppendFlags = O_WRONLY | O_CREAT | O_APPEND;

}  // namespace

Checkpointer::Checkpointer(CheckpointOptions options) : options_(std::move(options)) {
  File(options_.file, kAppendFlags).sync();
}

void Checkpointer::work(storage::LogWriter& log, Metrics& metrics, bool is_last) {
  write_if_due(log, metrics, is_last);
  const Clock::time_point now = Clock::now();
  if (checkpointed_size_ == log.tree().size()) {
    uncovered_since_.reset();
  } else if (!uncovered_since_) {
    uncovered_since_ = now;
  }
  metrics.set_checkpoint_age(now - uncovered_since_.value_or(now));
}

void Checkpointer::write_if_due(storage::LogWriter& log, Metrics& metrics, bool is_last) {
  const Clock::time_point now = Clock::now();
  const bool is_due =
      checkpointed_size_ != log.tree().size() && (is_last || now - checkpointed_at_ >= options_.interval);
  if ((!is_due && extends_file_) || (now < retry_at_ && !is_last)) return;
  const auto checkpoint =
      storage::Checkpoint::of(log.id(), log.tree().size(), log.tree().root(), options_.key);
  const storage::LogView view = log.view();
  std::string fault;
  try {
    if (!extends_file_) check_history(view, checkpoint);
    if (is_due) append(checkpoint);
  } catch (const Error& error) {
    fault = fmt::format("no checkpoint is being kept: {}", error.what());
    retry_at_ = now + std::max<Clock::duration>(std::chrono::seconds(1), 50 * (Clock::now() - now));
  }
  if (std::exchange(fault_, fault) == fault) return;
  fault.empty() ? spdlog::info("checkpoints are kept again") : spdlog::error("{}", printable(fault));
  metrics.set_side_fault("checkpoints", fault);
}

// Signing a log that was put back or rewritten would vouch for two histories.
void Checkpointer::check_history(const storage::LogView& log, const storage::Checkpoint& now) {
  if (File(options_.file, kAppendFlags).size() != 0 &&
      !now.extends(storage::read_checkpoints(options_.file).back(), log.tree())) {
    throw Error("the log does not extend the last one in {}; if that is meant, move the file away",
                options_.file);
  }
  extends_file_ = true;
}

void Checkpointer::append(const storage::Checkpoint& checkpoint) {
  // Opened each time, so that the file can be moved away for safe keeping.
  File file(options_.file, kAppendFlags);
  const std::uint64_t size_before = file.size();
  try {
    file.write(checkpoint.to_string());
    file.sync();
  } catch (const Error&) {
    // Half a checkpoint would spoil the file.
    std::error_code ignored;
    std::filesystem::resize_file(options_.file, size_before, ignored);
    throw;
  }
  checkpointed_size_ = checkpoint.size;
  checkpointed_at_ = Clock::now();
}

}  // namespace hindsight::recorder

#pragma once

#include <filesystem>
#include <functional>

#include "storage/log/log_reader.hpp"
#include "storage/tail/tail.hpp"

namespace hindsight::storage {

// Reads the durable part of a log that is being written: from the tail if that has it, or else from the disk.
// It belongs to one thread.
class History {
 public:
  using Wanted = std::function<bool(const Envelope&)>;

  History(std::filesystem::path directory, const Tail& tail)
      : directory_(std::move(directory)), tail_(&tail) {}

  // How many envelopes are durable, and the position after the last of them.
  std::uint64_t size() const { return tail_->size(); }
  Position end() const { return Position{size()}; }
  // Null unless it is a batch's envelope, and wanted. `position` must be before end().
  std::shared_ptr<const LogRecord> at(Position position, const Wanted& wanted);
  // A view that holds `position`, and maybe later ones that are not durable. It is valid until the next call.
  LogView view_through(Position position);

 private:
  std::filesystem::path directory_;
  const Tail* tail_;
  std::optional<LogReader> reader_;
  Position readable_end_{};  // The reader is known to hold every position before this.
  std::uint64_t generation_ = 0;
};

}  // namespace hindsight::storage

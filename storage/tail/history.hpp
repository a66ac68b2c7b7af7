#pragma once

#include <filesystem>
#include <functional>

#include "storage/log/log_reader.hpp"
#include "storage/tail/tail.hpp"

namespace hindsight::storage {

// One thread's way to the durable part of a log: from memory if it can, or else from the disk.
class History {
 public:
  using Wanted = std::function<bool(const Envelope&)>;

  History(std::filesystem::path directory, const Tail& tail)
      : directory_(std::move(directory)), tail_(&tail) {}

  std::uint64_t size() const { return tail_->size(); }
  // Null unless it is a batch's envelope, and wanted. `position` must be below size().
  std::shared_ptr<const LogRecord> at(Position position, const Wanted& wanted);
  // Holds `position`, and maybe later ones that are not durable. It is valid until the next call.
  LogView view_through(Position position);

 private:
  std::filesystem::path directory_;
  const Tail* tail_;
  std::optional<LogReader> reader_;
  std::uint64_t readable_ = 0;
  std::uint64_t generation_ = 0;
};

}  // namespace hindsight::storage

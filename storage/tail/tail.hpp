#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "storage/log/envelope.hpp"

namespace hindsight::storage {

// What the log holds at one position.
struct LogRecord {
  Envelope envelope;
  std::optional<std::string> batch{};  // Empty if it was pruned, or the envelope records a pruning.
};

// How much of a log is durable, and the newest of that, kept so that those who keep up need not read the
// disk. Any thread may call it.
class Tail {
 public:
  explicit Tail(std::size_t most_bytes = std::size_t{16} << 20U) : most_bytes_(most_bytes) {}

  // The writer's two calls, which one thread must make. Appended positions rise by one. A record is hidden
  // until it is durable, which it may never become.
  void append(const Envelope& envelope, std::string_view batch);
  // The log has `size` durable envelopes, which is never fewer than before. Records that were appended past
  // that were lost in a failed write. Returns false if the log was already known to be this long.
  bool mark_durable(std::uint64_t size);

  // How many envelopes are durable.
  std::uint64_t size() const;
  // Null if it is not in memory.
  std::shared_ptr<const LogRecord> find(Position position) const;
  // Rises when what a reader of the disk has seen may no longer hold: after a pruning, or a lost write.
  std::uint64_t generation() const;

 private:
  void forget_oldest();
  void forget_all();

  const std::size_t most_bytes_;
  std::vector<std::shared_ptr<const LogRecord>> pending_;  // The writer's thread only.

  mutable std::mutex mutex_;
  std::deque<std::shared_ptr<const LogRecord>> records_;  // Of the last positions before size_, with no hole.
  std::size_t bytes_ = 0;                                 // What those records take up.
  std::uint64_t size_ = 0;
  std::uint64_t generation_ = 0;
};

}  // namespace hindsight::storage

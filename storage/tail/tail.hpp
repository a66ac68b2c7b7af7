#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "storage/log/envelope_block.hpp"

namespace hindsight::storage {

inline constexpr std::size_t kDefaultTailBytes = std::size_t{48} << 20U;

// How much of a log is durable, and the newest of that, kept so that those who keep up need not read the
// disk. Any thread may call it.
class Tail {
 public:
  explicit Tail(std::size_t most_bytes = kDefaultTailBytes) : most_bytes_(most_bytes) {}

  // The writer's two calls, which one thread must make. Each block of the journal follows the last. It is
  // hidden until it is durable, which it may never become.
  void append(SharedBlock block);
  // The log has `size` durable envelopes, which is never fewer than before. Blocks that were appended past
  // that were lost in a failed write. Returns false if the log was already known to be this long.
  bool mark_durable(std::uint64_t size);

  // How many envelopes are durable.
  std::uint64_t size() const;
  // The block that holds that position, or null if it is not in memory.
  SharedBlock find(Position position) const;
  // Rises when what a reader of the disk has seen may never have become durable: after a lost write.
  std::uint64_t generation() const;
  // Rises when batches that such a reader has seen may have been pruned.
  std::uint64_t prunings() const;

 private:
  void forget_pruned_by(const EnvelopeBlock& block);
  void forget_oldest();
  void forget_all();

  const std::size_t most_bytes_;
  std::vector<SharedBlock> pending_;  // The writer's thread only.

  mutable std::mutex mutex_;
  std::deque<SharedBlock> blocks_;  // Of the last positions before size_, with no hole.
  std::size_t bytes_ = 0;           // What those take up.
  std::uint64_t size_ = 0;
  std::uint64_t generation_ = 0;
  std::uint64_t prunings_ = 0;
};

}  // namespace hindsight::storage

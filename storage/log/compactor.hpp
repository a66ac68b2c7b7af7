#pragma once

#include <chrono>
#include <future>
#include <span>
#include <vector>

#include "storage/log/position.hpp"

namespace hindsight::storage {

class Database;

// Does for a writer's table files what RocksDB would not do by itself: it rewrites those that hold what was
// pruned, and merges small ones, which a log of rising keys would otherwise keep for ever. It belongs to the
// writer's thread, and throws as Database does.
class Compactor {
 public:
  explicit Compactor(const Database& database);
  Compactor(Compactor&&) = delete;
  // Cancels what is under way.
  ~Compactor();

  // Call it before the pruning is written. It is remembered across restarts, until the space is reclaimed.
  void note_pruned(std::span<const SourceId> sources);
  bool holds_pruned() const { return !pruned_.empty() || !reclaiming_.empty(); }

  // Has step() free the space of all that was pruned, and of the journal before the position that it is
  // given.
  void request_reclaim() { is_requested_ = true; }
  bool is_reclaiming() const {
    return is_requested_ || stage_ == Stage::flushing || stage_ == Stage::reclaiming;
  }
  // Starts, on other threads, the next work that is due. It never waits for any.
  void step(Position journal_start);

  // Both merge small files and free the journal before `journal_start`, and wait for that, which may take
  // seconds. The second also frees the space of what was pruned, which may take far longer.
  void tidy_now(Position journal_start);
  void reclaim_now(Position journal_start);

 private:
  enum class Stage : std::uint8_t { idle, flushing, reclaiming, merging };

  // Both are included.
  struct SourceRange {
    SourceId first{};
    SourceId last{};
  };

  // In rising order, and far enough apart to lie in different files.
  using SourceRanges = std::vector<SourceRange>;

  static SourceRanges joined(SourceRanges one, const SourceRanges& other);
  void save_pruned() const;
  void compact_batches(const SourceRanges& ranges) const;
  void cancel();

  const Database* database_;
  SourceRanges pruned_;      // Since the last reclaiming began.
  SourceRanges reclaiming_;  // By the one under way.
  bool is_requested_ = false;
  Stage stage_ = Stage::idle;
  std::chrono::steady_clock::time_point merge_at_;
  std::vector<std::future<void>> jobs_;
};

}  // namespace hindsight::storage

#pragma once

#include <chrono>
#include <optional>

#include "services/feed/feed_store.hpp"

namespace hindsight::feed {

// Follows a log's prunings, and removes the live findings that are of a pruned source or speak of one. It
// belongs to the thread that announces findings, and goes on where the last one left off.
class FindingSweeper {
 public:
  FindingSweeper(storage::History& history, FeedStore& store) : history_(&history), store_(&store) {}

  // Sees to some of the prunings before `end`. No finding from before any of those may still be to come. True
  // if there is more to do at once.
  bool work(storage::Position end);
  // Of the prunings before this position, no finding is left on the disk.
  storage::Position swept_end() const { return next_.value_or(storage::Position{}); }

 private:
  storage::Position stored_start();

  storage::History* history_;
  FeedStore* store_;
  std::optional<storage::Position> next_;
  storage::Position saved_{};
  std::chrono::steady_clock::time_point work_at_;
};

}  // namespace hindsight::feed

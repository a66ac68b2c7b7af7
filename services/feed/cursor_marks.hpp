#pragma once

#include <string>
#include <string_view>

#include "services/feed/feed_store.hpp"

namespace hindsight::feed {

// After a restore, a cursor comes to name other batches and findings. A cursor's mark has the hashes of the
// last of each that lay before it, by which that shows. It is opaque text to a subscriber.
class CursorMarks {
 public:
  CursorMarks(storage::History& history, FeedStore& store) : history_(&history), store_(&store) {}

  // The cursor must not be past the end of either.
  std::string mark_of(Cursor cursor) const;
  // Whether the log and the findings are still those that the mark was made of. An empty mark always holds.
  bool holds(std::string_view mark) const;
  // Throws Damage, for a mark from the store that does not hold.
  [[noreturn]] void refuse_other_history() const {
    store_->database().refuse_damaged(
        "it is of another history than the log, as when only the log was restored");
  }

 private:
  storage::History* history_;
  FeedStore* store_;
};

}  // namespace hindsight::feed

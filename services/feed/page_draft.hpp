#pragma once

#include <deque>
#include <functional>

#include "services/feed/feed_store.hpp"

namespace hindsight::feed {

// The messages that follow a request's cursor, up to the bounds of a page, with what they point into.
class PageDraft {
 public:
  using Passes = storage::History::Wanted;

  PageDraft(const FeedRequest& request, Passes passes, storage::History& history, FeedStore& store);

  const std::vector<WireMessage>& messages() const { return messages_; }
  // Where the next page starts: after these messages, and after those that the filter left out.
  Cursor cursor() const { return cursor_; }
  // Whether it stopped at a bound, so that more may follow at once.
  bool is_full() const;
  // Whether a request that does not follow has been given all. Findings are complete before `checked_end`.
  bool is_last(storage::Position checked_end) const;

 private:
  void add_batches(storage::History& history);
  void add_findings(FeedStore& store);
  void add(WireMessage framed);

  const FeedRequest* request_;
  Passes passes_;
  Cursor cursor_;
  Cursor end_;
  std::size_t bytes_ = 0;
  std::size_t lookups_ = 0;
  std::vector<WireMessage> messages_;
  std::vector<std::shared_ptr<const storage::LogRecord>> records_;
  std::deque<std::string> findings_;
};

}  // namespace hindsight::feed

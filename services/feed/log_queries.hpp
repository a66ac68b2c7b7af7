#pragma once

#include <deque>

#include "services/feed/peer_request.hpp"
#include "storage/log/log_view.hpp"

namespace hindsight::feed {

// Answers a request whose verb lists or reads a log, with a bounded amount of work. The log must have the
// request's `until` positions, and what lies after them is left out. It keeps nothing between two requests.
class LogQuery {
 public:
  LogQuery(const FeedRequest& request, const ReadingRights& rights, storage::LogView log)
      : request_(&request), query_(&request.query), rights_(&rights), log_(log), end_{request.until} {}

  // The page points into this object. Throws Refusal, or what the log throws.
  Page answer();

 private:
  Page list_matches() const;
  Page list_sources() const;
  Page read_batches();
  storage::SourceId readable_source() const;
  bool had_events(storage::SourceId source) const;
  ListedSource describe(const storage::StoredSource& source) const;

  const FeedRequest* request_;
  const Query* query_;
  const ReadingRights* rights_;
  storage::LogView log_;
  storage::Position end_;
  std::deque<std::string> batches_;
};

}  // namespace hindsight::feed

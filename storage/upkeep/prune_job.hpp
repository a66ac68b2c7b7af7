#pragma once

#include <chrono>
#include <deque>

#include "storage/log/log_writer.hpp"
#include "storage/upkeep/prune_request.hpp"

namespace hindsight::storage {

// All that a log no longer has of a request's sources, though an earlier pruning took it.
struct GoneEvents {
  std::map<std::pair<std::string, std::string>, Seq> through{};  // The last seq, by match and source.
  WallTime first_received = WallTime::max();                     // When the earliest of them came.
};

// Prunes the sources of a request from a log, a few at a time. It leaves batches that are in the journal, so
// have that repacked first; and their bytes stay until the log has reclaimed their space.
class PruneJob {
 public:
  explicit PruneJob(const PruneRequest& request);

  // Prunes and commits for about that long, or not at all while a hold is being placed. True once it is done.
  bool work(LogWriter& log, std::chrono::milliseconds time);
  bool is_done() const { return to_prune_.empty(); }

  const PruneOutcome& outcome() const { return outcome_; }
  const GoneEvents& gone() const { return gone_; }

 private:
  void take_source(const LogView& log, SourceId id, PruningDraft& draft);

  std::deque<std::pair<std::string, std::string>> to_prune_;  // Each a match and a source.
  PruneOutcome outcome_;
  GoneEvents gone_;
};

}  // namespace hindsight::storage

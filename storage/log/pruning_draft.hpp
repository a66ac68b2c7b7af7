#pragma once

#include <map>
#include <string>
#include <vector>

#include "schemas/events/limits.hpp"
#include "storage/log/log_view.hpp"

namespace hindsight::storage {

// The runs that one pruning is to remove, gathered before any of them is touched.
class PruningDraft {
 public:
  // Takes a run of that source, which must be at rest and not pruned. Taking it again changes nothing.
  void add(SourceId source, Run& run);
  // Takes each run at rest that has some of those events and is not pruned. Returns how many events they
  // hold.
  std::uint64_t add(const LogView& log, SourceId source, SeqRange seqs = {1, limits::kMaxSeq});

  // What takes each run's place, by its source and first seq.
  const std::map<std::pair<SourceId, Seq>, std::string>& remains() const { return remains_; }
  // Of their batches, in rising order.
  std::vector<PositionRange> positions() const;

 private:
  std::map<std::pair<SourceId, Seq>, std::string> remains_;
  std::vector<Position> positions_;
};

}  // namespace hindsight::storage

#include "storage/log/pruning_draft.hpp"

#include <algorithm>
#include <cassert>

namespace hindsight::storage {

void PruningDraft::add(SourceId source, Run& run) {
  assert(!run.is_pruned());
  if (!remains_.try_emplace({source, run.batches().front().seqs.first}, run.pruned_value()).second) return;
  for (const StoredBatch& batch : run.batches()) positions_.push_back(batch.position);
}

std::uint64_t PruningDraft::add(const LogView& log, SourceId source, SeqRange seqs) {
  std::uint64_t events = 0;
  BatchScan scan = log.batches(source, seqs.first);
  for (Seq taken = 0; const StoredBatch* batch = scan.next();) {
    if (batch->seqs.first > seqs.last) break;
    if (batch->is_pruned || batch->seqs.first <= taken || batch->position >= log.journal().first()) continue;
    add(source, scan.run());
    taken = scan.run().batches().back().seqs.last;
    events += taken - scan.run().batches().front().seqs.first + 1;
  }
  return events;
}

std::vector<PositionRange> PruningDraft::positions() const {
  std::vector<Position> sorted = positions_;
  std::ranges::sort(sorted);
  std::vector<PositionRange> ranges;
  for (const Position position : sorted) {
    if (ranges.empty() || ranges.back().last + 1 != position) ranges.push_back({position});
    ranges.back().last = position;
  }
  return ranges;
}

}  // namespace hindsight::storage

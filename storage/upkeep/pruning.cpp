#include "storage/upkeep/pruning.hpp"

#include <algorithm>

#include "storage/log/envelope_reader.hpp"

namespace hindsight::storage {

MatchExtent extent_of(const LogView& log, const std::string& match) {
  MatchExtent extent;
  for (const StoredSource& source : log.sources(match)) {
    extent.sources.push_back(source.id);
    BatchScan scan = log.batches(source.id);
    while (const StoredBatch* batch = scan.next()) {
      if (!batch->is_pruned) extent.events += batch->seqs.events();
    }
  }
  return extent;
}

std::vector<IdleMatch> matches_idle_since(const LogView& log, WallTime before) {
  std::vector<IdleMatch> idle;
  EnvelopeReader envelopes(log);
  for (std::string& match : log.matches()) {
    std::optional<WallTime> last_received;
    for (const StoredSource& source : log.sources(match)) {
      // Only a source's last batch is looked at, which spares reading the rest.
      BatchScan scan = log.batches(source.id, log.last_seq(source.id));
      const StoredBatch* last = scan.next();
      if (last == nullptr || last->is_pruned) continue;
      last_received = std::max(last_received,
                               std::optional(envelopes.block(last->position)->row(last->position).received));
    }
    if (last_received && *last_received < before) idle.push_back({std::move(match), *last_received});
  }
  std::ranges::sort(idle, {}, &IdleMatch::last_received);
  return idle;
}

void prune_extent(LogWriter& log, const MatchExtent& extent) {
  log.prune(extent.sources, {.time = wall_clock_now()});
}

}  // namespace hindsight::storage

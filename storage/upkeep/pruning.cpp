#include "storage/upkeep/pruning.hpp"

#include <algorithm>

namespace hindsight::storage {

MatchExtent extent_of(const LogView& log, const std::string& match) {
  MatchExtent extent;
  for (const StoredSource& source : log.sources(match)) {
    BatchScan scan = log.batches(source.id);
    while (const StoredBatch* batch = scan.next()) {
      if (batch->is_pruned) continue;
      extent.events += batch->events();
      extent.bytes += batch->stored_bytes;
      extent.positions.push_back(batch->position);
    }
  }
  std::ranges::sort(extent.positions);
  return extent;
}

std::vector<IdleMatch> matches_idle_since(const LogView& log, WallTime before) {
  std::vector<IdleMatch> idle;
  for (std::string& match : log.matches()) {
    std::optional<WallTime> last_received;
    for (const StoredSource& source : log.sources(match)) {
      // Only a source's last batch is looked at, which spares reading the rest.
      BatchScan scan = log.batches(source.id, log.last_seq(source.id));
      const StoredBatch* last = scan.next();
      if (last == nullptr || last->is_pruned) continue;
      last_received = std::max(last_received, std::optional(log.envelope(last->position).receipt.time));
    }
    if (last_received && *last_received < before) idle.push_back({std::move(match), *last_received});
  }
  std::ranges::sort(idle, {}, &IdleMatch::last_received);
  return idle;
}

void prune_extent(LogWriter& log, const MatchExtent& extent) {
  constexpr std::size_t kPositionsPerRecord = 16384;
  for (std::span<const Position> rest = extent.positions; !rest.empty();) {
    const std::size_t count = std::min(rest.size(), kPositionsPerRecord);
    log.prune(rest.first(count), {.time = wall_clock_now()});
    rest = rest.subspan(count);
  }
}

}  // namespace hindsight::storage

#include "storage/upkeep/idle_matches.hpp"

#include <algorithm>

#include "storage/log/envelope_reader.hpp"

namespace hindsight::storage {

std::vector<IdleMatch> matches_idle_since(const LogView& log, WallTime before) {
  std::vector<IdleMatch> idle;
  EnvelopeReader envelopes(log);
  const auto received_at = [&](Position position) {
    return envelopes.block(position)->row(position).received;
  };
  const auto is_recent = [&](const StoredSource& source) {
    return received_at(log.last_position(source.id).position) >= before;
  };
  for (std::string& match : log.matches()) {
    const std::vector<StoredSource> sources = log.sources(match);
    if (std::ranges::any_of(sources, is_recent)) continue;
    // A batch that came late may lie anywhere among a source's others.
    std::optional<Position> newest;
    for (const StoredSource& source : sources) {
      for (BatchScan scan = log.batches(source.id); const StoredBatch* batch = scan.next();) {
        if (!batch->is_pruned) newest = std::max(newest, std::optional(batch->position));
      }
    }
    if (newest && received_at(*newest) < before) idle.push_back({std::move(match), received_at(*newest)});
  }
  std::ranges::sort(idle, {}, &IdleMatch::last_received);
  return idle;
}

}  // namespace hindsight::storage

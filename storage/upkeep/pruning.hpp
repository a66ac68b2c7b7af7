#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "storage/log/log_writer.hpp"

// Matches are pruned whole, since half of one could no longer be judged.
namespace hindsight::storage {

// What is left of a match.
struct MatchExtent {
  std::uint64_t events = 0;
  std::vector<SourceId> sources{};
};

MatchExtent extent_of(const LogView& log, const std::string& match);

struct IdleMatch {
  std::string name;
  WallTime last_received;
};

// The matches that still have events and have received none since `before`, longest idle first. It
// reads every source there is; IdleMatchWalk is for a service.
std::vector<IdleMatch> matches_idle_since(const LogView& log, WallTime before);

// Removes the extent's batches. The caller commits.
void prune_extent(LogWriter& log, const MatchExtent& extent);

}  // namespace hindsight::storage

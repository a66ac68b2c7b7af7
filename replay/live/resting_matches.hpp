#pragma once

#include <map>
#include <memory>
#include <string>

#include "replay/live/live_match.hpp"

namespace hindsight::replay {

// A few matches that have ended, kept in case the name is used for another play. Without them, each play
// would have all the earlier ones read again. Those that are quickest to read again make way first.
class RestingMatches {
 public:
  // Together they hold no more than that many bytes.
  explicit RestingMatches(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

  void add(const std::string& name, std::unique_ptr<LiveMatch> match);
  // Null if it is not kept.
  std::unique_ptr<LiveMatch> take(std::string_view name);
  // As LiveMatch::take_pruning().
  void forget_pruned(std::span<const storage::PositionRange> pruned);
  // Forgets those that have had no batch for an hour.
  void forget_idle(WallTime now);

 private:
  std::uint64_t most_bytes_;
  std::map<std::string, std::unique_ptr<LiveMatch>, std::less<>> matches_;
};

}  // namespace hindsight::replay

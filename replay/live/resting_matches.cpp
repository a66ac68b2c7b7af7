#include "replay/live/resting_matches.hpp"

#include <algorithm>

namespace hindsight::replay {

void RestingMatches::add(const std::string& name, std::unique_ptr<LiveMatch> match) {
  constexpr std::size_t kMostMatches = 64;
  matches_[name] = std::move(match);
  std::uint64_t bytes = 0;
  for (const auto& [its_name, each] : matches_) bytes += each->memory();
  while (matches_.size() > kMostMatches || bytes > most_bytes_) {
    const auto shortest =
        std::ranges::min_element(matches_, {}, [](const auto& each) { return each.second->events(); });
    bytes -= shortest->second->memory();
    matches_.erase(shortest);
  }
}

std::unique_ptr<LiveMatch> RestingMatches::take(std::string_view name) {
  const auto found = matches_.find(name);
  return found != matches_.end() ? std::move(matches_.extract(found).mapped()) : nullptr;
}

void RestingMatches::forget_pruned(std::span<const storage::PositionRange> pruned) {
  for (const auto& [name, match] : matches_) match->take_pruning(pruned);
  std::erase_if(matches_, [](const auto& each) { return each.second->is_stale(); });
}

void RestingMatches::forget_idle(WallTime now) {
  std::erase_if(matches_,
                [now](const auto& each) { return now - each.second->last_heard() > std::chrono::hours(1); });
}

}  // namespace hindsight::replay

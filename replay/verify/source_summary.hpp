#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/check/finding.hpp"

namespace hindsight::replay {

// What a verdict says of one source: what it held, and what could not be checked.
struct SourceSummary {
  std::string name;
  std::optional<Role> role;
  std::uint64_t events = 0;
  std::uint64_t confirmed = 0;
  std::uint64_t rejected = 0;
  // As SourceStatus::shortfall(), or else that nothing in it could be judged. The match is then incomplete.
  std::string shortfall;
  // Rules that were off for some or all of it, for want of events or a clock.
  std::vector<const RuleInfo*> unchecked;
  std::vector<Skipped> skipped;  // Every check that was not made, the shortfall's too, by reason.
  bool is_past_limit = false;
  bool has_only_ticks = false;  // It predicts by ticks, and has nothing for the rules on keys.
  std::uint64_t steps = 0;      // How many times it simulated a tick.
  Labels labels{};
  std::optional<WallTime> wall_time{};  // When it started, if it said.
  bool is_pruned = false;               // It is not among Match::sources(), and nothing is known of it.
};

}  // namespace hindsight::replay

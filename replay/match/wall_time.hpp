#pragma once

#include <algorithm>
#include <cmath>

#include "base/text/timestamp.hpp"
#include "replay/match/match.hpp"

namespace hindsight::replay {

// A trace's time may be any number, and must not overflow a time point.
inline WallTime::duration bounded_duration(double seconds) {
  constexpr double kMostSeconds = 1e12;
  return WallTime::duration(std::llround(std::clamp(seconds, -kMostSeconds, kMostSeconds) * 1e6));
}

// When a source started: the `wall_time` that it `said`, or else when a log stored its first batch. None if
// neither is known.
inline std::optional<WallTime> start_time(const Match& match, std::size_t source,
                                          std::optional<WallTime> said) {
  return said ? said : match.first_received(source);
}

}  // namespace hindsight::replay

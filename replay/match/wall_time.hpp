#pragma once

#include <algorithm>
#include <cmath>

#include "base/text/timestamp.hpp"

namespace hindsight::replay {

// A trace's time may be any number, and must not overflow a time point.
inline WallTime::duration bounded_duration(double seconds) {
  constexpr double kMostSeconds = 1e12;
  return WallTime::duration(std::llround(std::clamp(seconds, -kMostSeconds, kMostSeconds) * 1e6));
}

}  // namespace hindsight::replay

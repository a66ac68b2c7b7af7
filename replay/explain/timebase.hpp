#pragma once

#include <algorithm>
#include <cstdint>

#include "replay/check/source_stream.hpp"
#include "replay/match/point.hpp"

namespace hindsight::replay {

// What stands for the time of a source's events in a display.
enum class Timebase : std::uint8_t { clock, frames, events };

inline constexpr double kCountsPerSecond = 60;  // Of frames or events, where they stand for time.

// The best of the three that has advanced so far.
inline Timebase best_timebase(const SourceStatus& status) {
  if (status.has_clock) return Timebase::clock;
  return status.has_frames ? Timebase::frames : Timebase::events;
}

// When an event happened, in each of the three ways.
struct Instant {
  Seq seq = 0;
  std::uint64_t frame = 0;
  double time = 0;
};

// The time of anything with a seq, a frame and a time.
template <class Stamped>
double seconds_of(const Stamped& event, Timebase timebase) {
  if (timebase == Timebase::clock) return event.time;
  return static_cast<double>(timebase == Timebase::frames ? event.frame : event.seq) / kCountsPerSecond;
}

// The point that has every event up to that time.
inline Point point_at(double seconds, Timebase timebase) {
  seconds += 1e-9;  // So that rounding loses no event.
  if (timebase == Timebase::clock) return {.time = seconds};
  const auto count = static_cast<std::uint64_t>(std::clamp(seconds * kCountsPerSecond, 0.0, 1e19));
  return timebase == Timebase::frames ? Point{.frame = count} : Point{.seq = count};
}

}  // namespace hindsight::replay

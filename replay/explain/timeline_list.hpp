#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "replay/match/match.hpp"
#include "replay/match/point.hpp"
#include "replay/ticks/progress/progress.hpp"

namespace hindsight::replay {

// One timeline as one source had it at its end. Its names belong to the match.
struct TimelineEntry {
  std::size_t source = 0;  // Its place in Match::sources().
  // The client whose own timeline it is, by a server's word. None if all who have it share it.
  Name owner{};
  ticks::TimelineProgress progress{};
};

// By source, and then in order of their first events.
std::vector<TimelineEntry> list_timelines(const Match& match);

struct TickName {
  std::uint64_t tick = 0;
  Name timeline{};
  Name client{};
};

// None unless the event is a step, a confirmation or a tick's cue.
std::optional<TickName> tick_of(const EventBody& body);
// The last tick that the source's events name, up to the point. None if they name none.
std::optional<TickName> tick_at(const Match& match, std::size_t source, const Point& point);

}  // namespace hindsight::replay

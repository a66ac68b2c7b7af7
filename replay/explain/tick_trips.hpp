#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "replay/check/source_stream.hpp"
#include "replay/match/match.hpp"
#include "replay/match/name_map.hpp"
#include "replay/match/point.hpp"

namespace hindsight::replay {

// What stands for the time of a source's events in a display. Only a source of ticks that has no clock goes
// by its frames, or failing those by its events.
enum class Timebase : std::uint8_t { clock, frames, events };

inline constexpr double kCountsPerSecond = 60;  // Of frames or events, where they stand for time.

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
Point point_at(double seconds, Timebase timebase);

// News that went from one source to another, and the least that it seemed to take by their own clocks.
// Sources are places in Match::sources().
struct Trip {
  std::size_t from = 0;
  std::size_t to = 0;
  double seconds = 0;
};

// Finds what ticks tell of the sources' clocks, while the sources are being read. A client simulates its tick
// before its server does, and confirms a tick after its server or its peer has simulated it. A sample of each
// timeline is enough, so memory does not follow the length of the match.
class TickTrips {
 public:
  void read(std::size_t source, const SourceStatus& status, const Event& event) {
    if (std::holds_alternative<event::TickSimulated>(event.body) ||
        std::holds_alternative<event::TickConfirmed>(event.body)) {
      note(source, status, event);
    }
  }

  Timebase timebase_of(std::size_t source) const;
  std::vector<Trip> trips(const Match& match) const;

 private:
  struct Sighting {
    std::uint64_t tick = 0;
    Instant at;
  };

  // The first sighting of every tick that is a multiple of `stride`, in rising order.
  struct Sample {
    std::uint64_t stride = 1;
    std::vector<Sighting> sightings;

    void add(std::uint64_t tick, const Event& event);
  };

  struct Samples {
    Sample simulated;
    Sample confirmed;
  };

  struct Source {
    bool is_server = false;
    Timebase timebase = Timebase::clock;
    TupleMap<Samples> timelines;  // By timeline and client.
  };

  void note(std::size_t source, const SourceStatus& status, const Event& event);
  void add_trip(std::vector<Trip>& trips, std::size_t from, const Sample& sent, std::size_t to,
                const Sample& received) const;

  std::map<std::size_t, Source> sources_;  // Those that have ticks.
};

}  // namespace hindsight::replay

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "replay/explain/timebase.hpp"
#include "replay/match/match.hpp"
#include "replay/match/name_map.hpp"

namespace hindsight::replay {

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

  // For a source that has been read to `status`. If it has neither ticks nor a clock, it too then goes by its
  // frames or its events.
  void count_if_clockless(std::size_t source, const SourceStatus& status);

  // A source of ticks goes by the best that it had at its last tick. Any other goes by its clock, unless
  // count_if_clockless() found that it has none.
  Timebase timebase_of(std::size_t source) const;
  // True of a source that has ticks and no clock. Its messages under keys are then not used to align it.
  bool is_aligned_by_ticks_alone(std::size_t source) const;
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
    bool has_ticks = false;
    Timebase timebase = Timebase::clock;
    TupleMap<Samples> timelines{};  // By timeline and client.
  };

  void note(std::size_t source, const SourceStatus& status, const Event& event);
  void add_trip(std::vector<Trip>& trips, std::size_t from, const Sample& sent, std::size_t to,
                const Sample& received) const;

  std::map<std::size_t, Source> sources_;  // Those that have ticks, or are counted for want of a clock.
};

}  // namespace hindsight::replay

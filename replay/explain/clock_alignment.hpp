#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "replay/explain/tick_trips.hpp"
#include "replay/match/match.hpp"
#include "replay/narrate/source_walk.hpp"

namespace hindsight::replay {

// An event of a match. `source` is its place in Match::sources().
struct Moment {
  std::size_t source = 0;
  Seq seq = 0;
  double time = 0;  // On that source's own clock.
  std::uint64_t frame = 0;
};

// One thing leading to another: a request, a verdict, an acknowledgement or data crossing between two
// sources.
struct Message {
  enum class Kind : std::uint8_t { request, verdict, catch_up, data };

  Kind kind{};
  Moment sent;
  Moment received;
};

std::string_view to_string(Message::Kind kind);

// All that is known to have crossed between a match's sources.
struct Exchanges {
  std::vector<Message> messages{};  // Those whose two ends were recorded.
  TickTrips ticks{};
};

// Pairs the first sending with the first receiving of each kind of message under each key, while the sources
// are being read.
class MessageFinder {
 public:
  void read(std::size_t source, const SourceWalk& walk, const Event& event);
  // What the sources read so far go by, and what their ticks tell.
  TickTrips& ticks() { return ticks_; }
  // Call it once, last.
  Exchanges finish();

 private:
  std::vector<Message> messages_;
  TickTrips ticks_;
  KeyIdMap<std::array<std::uint32_t, 4>> places_;  // For each kind, from 1.
};

// The messages are in the order of their receiving ends.
Exchanges find_exchanges(const Match& match);

// Puts the sources of a match on one clock, which reads 0 at the earliest event.
struct SourceClock {
  double offset = 0;  // Add it to the source's own time.
  // How far off that may be, in seconds. None if the source shares no messages with another, in which case it
  // is taken to have begun when the match did.
  std::optional<double> uncertainty;
  Timebase timebase = Timebase::clock;

  // On the match's clock, for anything of this source's with a seq, a frame and a time.
  template <class Stamped>
  double time_of(const Stamped& event) const {
    return seconds_of(event, timebase) + offset;
  }
};

// No message arrives before it was sent, so the quickest in each direction bound the offset between two
// clocks. This takes the middle, as NTP does. There is one entry for each source.
std::vector<SourceClock> align_clocks(const Match& match, const Exchanges& exchanges);

}  // namespace hindsight::replay

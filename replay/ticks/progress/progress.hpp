#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/match/name_map.hpp"
#include "replay/ticks/progress/timeline_finder.hpp"

namespace hindsight::replay::ticks {

// How far one timeline of one source has got.
struct TimelineProgress {
  Name timeline{};
  Name client{};  // Only a server names one.
  // The range of the ticks that were simulated.
  std::optional<std::uint64_t> first{};
  std::optional<std::uint64_t> last{};
  // These three are of the current world.
  std::optional<std::uint64_t> newest{};
  std::optional<std::uint64_t> confirmed{};
  std::optional<std::uint64_t> replaying{};  // The tick that an unfinished replay takes next.
  std::uint64_t rollbacks = 0;
  std::uint64_t worlds_ended = 0;  // How many of its worlds had ended by the time of its latest event.

  // How far the newest tick is ahead of the confirmed one. 0 until it has both.
  std::uint64_t unconfirmed() const {
    return newest && confirmed && newest > confirmed ? *newest - *confirmed : 0;
  }
};

// What an event did to its timeline.
struct Move {
  enum class Kind : std::uint8_t {
    advance,   // It simulated a tick beyond the newest.
    rollback,  // It went back to simulate a tick again.
    replay,    // It went on from where a rollback had got to. New ticks may have come between.
    confirmation,
  };

  Kind kind{};
  std::size_t timeline = 0;  // Its place in Progress::timelines().
  std::uint64_t tick = 0;
  // For a rollback or a replay: how many ticks there are from this one to the newest, with both.
  std::uint64_t depth = 0;
};

std::string_view to_string(Move::Kind kind);

// Tells a source's rollbacks from its other steps, since they have no event of their own. It is for whatever
// shows a match, and judges nothing.
class Progress {
 public:
  // None if the event is neither a step nor a confirmation.
  std::optional<Move> read(const EventBody& body) {
    if (const auto* step = std::get_if<event::TickSimulated>(&body)) return simulate(*step);
    if (const auto* confirmation = std::get_if<event::TickConfirmed>(&body)) return confirm(*confirmation);
    if (const auto* ended = std::get_if<event::WorldEnded>(&body)) ++worlds_ended_[ended->client];
    return std::nullopt;
  }

  // In order of their first events.
  const std::vector<TimelineProgress>& timelines() const { return timelines_; }

 private:
  Move simulate(const event::TickSimulated& step);
  Move confirm(const event::TickConfirmed& confirmation);
  std::size_t place_of(const NameTuple& names);
  TimelineProgress& in_current_world(std::size_t place);

  TimelineFinder finder_;
  std::vector<TimelineProgress> timelines_;
  TupleMap<std::size_t> places_;
  NameMap<std::uint64_t> worlds_ended_;  // By client, or under no name for all.
};

// "world", or "bob's player" where a server names a client whose name the timeline does not bear.
std::string timeline_label(std::string_view timeline, std::string_view client);

}  // namespace hindsight::replay::ticks

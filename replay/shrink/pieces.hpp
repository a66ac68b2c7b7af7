#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "replay/keys/model/key_clock.hpp"
#include "replay/match/match.hpp"
#include "schemas/events/event_store.hpp"

namespace hindsight::replay {

// How finely a match is cut. At every grain, what begins something and what ends it are in one piece, so that
// taking a piece out cannot leave a prediction without its rollback.
enum class Grain : std::uint8_t {
  chain,  // A chain of keys, on both sides; or all of one source's steps of a tick.
  key,    // One key, with the windows that carried its data.
  part,   // Of a key: one effect with its twins, one cue, its data, its run, or the request and answers.
};

struct CutEvent {
  Event event;
  std::uint32_t source = 0;
  Seq missing_before = 0;  // How many of its source's events are missing up to here.
  KeyId key{};
  std::array<std::uint32_t, 3> pieces{};

  std::uint32_t piece(Grain grain) const { return pieces[static_cast<std::size_t>(grain)]; }
};

// A match in memory, source after source, with each event assigned to a piece at each grain.
struct CutMatch {
  EventStore store;
  std::vector<CutEvent> events;
  std::uint32_t pieces = 0;  // Every piece's number is below this.
};

// Reads the whole match into memory. The events' names still belong to the match.
CutMatch cut_into_pieces(const Match& match);

}  // namespace hindsight::replay

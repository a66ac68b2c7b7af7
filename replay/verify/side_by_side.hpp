#pragma once

#include <span>

#include "replay/match/match.hpp"
#include "replay/verify/match_verifier.hpp"

namespace hindsight::replay {

// A stretch of one source's events, on its way into a verifier.
struct Reading {
  MatchVerifier::Place source = 0;
  EventCursor* events = nullptr;
  bool is_last = false;  // The source is closed when the stretch ends.
};

// Feeds the source's first event, which says which side it is, unless the verifier has had that.
void feed_first_event(MatchVerifier& verifier, Reading& reading);

// Feeds every event of the readings to the verifier, unless it sets the match aside. It keeps each client
// level with its servers and peers, as the models ask and never by clocks, so that memory follows what is
// unresolved. `verify`, `verify --follow` and the recorder all feed their matches through this.
void feed_side_by_side(MatchVerifier& verifier, std::span<Reading> readings);

}  // namespace hindsight::replay

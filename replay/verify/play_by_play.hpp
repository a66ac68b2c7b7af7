#pragma once

#include <functional>
#include <memory>
#include <span>

#include "replay/match/match.hpp"
#include "replay/verify/match_verifier.hpp"

namespace hindsight::replay {

// Reads one of the sources from its start. It may be called several times for each.
using OpenSource = std::function<std::unique_ptr<EventCursor>(std::size_t source)>;

// Feeds a stored match to a verifier that has had none of its events. A match's name may have been used for
// many plays, where a play is the servers and clients that are joined by one naming another. Each is read
// side by side and ended before the next, so that memory is needed for only one. If the verifier is sealed,
// each source is closed at its end.
void feed_play_by_play(MatchVerifier& verifier, std::span<const Name> sources, const OpenSource& open);

}  // namespace hindsight::replay

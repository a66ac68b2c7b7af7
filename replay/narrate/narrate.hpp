#pragma once

#include <span>

#include "replay/check/finding.hpp"
#include "replay/match/match.hpp"

namespace hindsight::replay {

// Reads the match again to say what each cited event was and what it changed, and to add the other side's
// request or verdict to `related`. Doing this apart spares checking from remembering any of it.
void narrate(const Match& match, std::span<Finding> findings);

}  // namespace hindsight::replay

#pragma once

#include <vector>

#include "replay/input/unreal/transcript.hpp"

namespace hindsight::replay::unreal {

// Works out, for lines that have their sides, which activations were requests, which confirmations are of a
// server's key, and which only repeat another.
void match_requests_to_verdicts(std::vector<Play>& plays);

}  // namespace hindsight::replay::unreal

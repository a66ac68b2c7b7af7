#pragma once

#include <cstdint>

#include "prediction/actors/actor.hpp"

namespace hindsight::prediction::detail {

// Returns the actor as one client is to see it: whole if `since` is 0, and otherwise what changed after that
// version. Either way it has the cues that were executed after the version `cues_after`.
ActorState state_for(const Rulebook& rules, ClientId client, const Actor& actor, std::uint64_t since,
                     std::uint64_t cues_after, double now);

}  // namespace hindsight::prediction::detail

#pragma once

#include "prediction/actors/actor.hpp"

namespace hindsight::prediction::detail {

class Side;

struct Check {
  Refusal refusal = Refusal::none;
  AbilityId blocked_by = AbilityId::none;  // The ability whose effect is in the way, if one is.
};

Grant* find_grant(Actor& actor, AbilityId ability);

// Checks that the cooldown is over and that the actor can pay the cost.
// It calls the ability's cost_values, which is the game's code.
Refusal check_payment(Side& side, const Actor& actor, AbilityId ability, int level);

// Makes the checks that a client and the server share, which are all but that of the net policy. It calls the
// ability's own check, which is the game's code.
Check check_activation(Side& side, Actor& actor, AbilityId ability);

}  // namespace hindsight::prediction::detail

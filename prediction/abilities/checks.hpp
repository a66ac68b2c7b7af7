#pragma once

#include "prediction/actors/actor.hpp"

namespace hindsight::prediction::detail {

class Side;

struct Check {
  Refusal refusal = Refusal::none;
  AbilityId blocked_by = AbilityId::none;  // The ability whose effect is in the way, if one is.
};

Grant* find_grant(Actor& actor, AbilityId ability);

// The cooldown and the cost.
Refusal check_payment(const Rulebook& rules, const Actor& actor, const Ability& ability);

// Everything but the side: the same checks on a client and on the server. It runs the ability's own check.
Check check_activation(Side& side, Actor& actor, AbilityId ability);

}  // namespace hindsight::prediction::detail

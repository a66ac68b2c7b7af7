#pragma once

#include "prediction/actors/actor.hpp"

namespace hindsight::prediction::detail {

class Side;

bool is_triggered_by(const Rulebook& rules, const Ability& ability, TagId tag);

// Fires the actor's tasks that wait for the event, and then activates the abilities that it triggers. Only
// the server ever forwards one, since it would not take a client's word for what happened.
Refusal deliver_event(Side& side, ActorId actor, const GameEvent& event, Forwarding forwarding);

}  // namespace hindsight::prediction::detail

#pragma once

#include "prediction/actors/actor.hpp"

namespace hindsight::prediction::detail {

// Calls on_attribute, on_tag and on_activity for what differs from when they last heard of the actor. They
// are the game's code, and whatever they change marks the actor again.
void call_change_hooks(const Rulebook& rules, const Hooks& hooks, Actor& actor, bool with_activities);

}  // namespace hindsight::prediction::detail

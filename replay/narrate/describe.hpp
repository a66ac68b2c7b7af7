#pragma once

#include <string>

#include <hindsight/events.hpp>

namespace hindsight::replay {

// An event as a short phrase: "predicted dash_cost under key 1". `named` is the effect or action that it
// removes or brings back, if that is known. The text is the user's own, and not yet safe for a terminal.
std::string describe(const EventBody& body, Name named);

// Whether it undoes an effect or an action.
bool is_rollback(const EventBody& body);

}  // namespace hindsight::replay

#pragma once

#include <span>
#include <string_view>

#include "services/game/rules/kit.hpp"

namespace hindsight::game {

// A mistake of the kind that developers make, in the game's code or its link. The runtime stays as it is, and
// every event tells the truth about what the faulty game did.
struct Bug {
  std::string_view name;
  std::string_view rule;  // The rule that catches it.
  std::string_view description;
  Kit::Fault plant;
};

std::span<const Bug> all_bugs();
// Throws Error if there is none of that name.
const Bug& find_bug(std::string_view name);
// What plants that bug. An empty name plants none.
inline Kit::Fault fault_of(std::string_view bug) { return bug.empty() ? nullptr : find_bug(bug).plant; }

}  // namespace hindsight::game

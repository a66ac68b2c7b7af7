#pragma once

#include <span>
#include <string_view>

namespace hindsight::game {

struct Kit;

// A mistake of the kind that developers make, in the game's code or its link. The runtime stays as it is, and
// every event tells the truth about what the faulty game did.
struct Bug {
  std::string_view name;
  std::string_view rule;  // The rule that catches it.
  std::string_view description;
  void (*plant)(Kit& kit);
};

std::span<const Bug> all_bugs();
// Throws Error if there is none of that name.
const Bug& find_bug(std::string_view name);

}  // namespace hindsight::game

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hindsight::replay::ticks {

// A place at which two JSON values differ. Its texts are abridged.
struct FieldDifference {
  std::string path;  // Such as "players[2].x". Empty if the values differ as a whole.
  std::string left;  // This and the next are empty on the side that lacks the field.
  std::string right;
};

struct Difference {
  std::vector<FieldDifference> fields;  // The first few, in order of their names.
  std::size_t more = 0;                 // How many others there are.
};

// Compares as digest_of() does, and goes into objects and lists as far as both have them.
Difference difference_between(std::string_view left_json, std::string_view right_json);

// Such as "cooldown 11 against 12, x 1.5 against 2". Empty if there is no difference.
std::string difference_text(const Difference& difference, std::string_view between = " against ");

// JSON that is short enough for a line of a report: itself, or its start and an ellipsis.
std::string abridged(std::string_view json);

}  // namespace hindsight::replay::ticks

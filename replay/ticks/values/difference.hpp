#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hindsight::replay::ticks {

inline constexpr std::size_t kBytesShown = 60;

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

// The last name in a path that has no digit, and so is unlikely to be a player's or an instance's: "x" of
// "players[2].x", and "scores" of "scores.p12". Empty if there is none.
std::string lasting_name_in(std::string_view path);

// JSON that is short enough for a line of a report: itself, or its start and an ellipsis.
std::string abridged(std::string_view json, std::size_t most_bytes = kBytesShown);

// A part of a JSON value that has no parts itself. Its texts are abridged.
struct Leaf {
  std::string path;  // As in FieldDifference.
  std::string text;
  std::uint64_t digest = 0;
};

// In the order in which they are written. Those beyond the first few dozen make one last leaf together.
std::vector<Leaf> leaves_of(std::string_view json);

}  // namespace hindsight::replay::ticks

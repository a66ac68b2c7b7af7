#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/name.hpp>

namespace hindsight::replay {

// What a finding concerns, in the game's own names. None may be a player's or an instance's name. The fields'
// names are those of a finding's JSON and go into fingerprints, so they never change.
struct Concerns {
  Name ability{};
  Name effect{};
  Name action{};
  Name attribute{};
  Name tag{};
  Name cue{};
  Name slot{};
  Name blocked_by{};
  Name reason{};
  Name what{};          // An effect, action or ability, where the event does not say which.
  Name warning{};       // One of the engine's.
  std::string field{};  // Of a tick's state.
  // A word of the rule's own, which tells apart faults that it finds in one thing.
  std::string_view variant{};
};

// One field of a Concerns, as a finding keeps it.
struct Detail {
  std::string_view name;
  std::string text;
  bool identifies = false;  // The fingerprint rests on it.
};

// The fields that are given, sorted by name. Where both give one, `identifying` wins.
std::vector<Detail> details_of(const Concerns& identifying, const Concerns& context);

// The first by text, which is the same in whatever order a game lists them. An absent name comes last.
inline Name first_by_text(Name a, Name b) { return !b || (a && a.text() < b.text()) ? a : b; }

// The first by text that is in one of the two lists and not in the other. Absent if there is none.
Name first_in_only_one(std::span<const Name> left, std::span<const Name> right);

}  // namespace hindsight::replay

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "replay/match/match.hpp"

namespace hindsight::replay {

struct SourcePlace {
  std::size_t match = 0;   // In the MatchSet.
  std::size_t source = 0;  // In Match::sources().
};

// Every source that answers to the name; in a match, an exact name wins. Throws Error if there is none.
std::vector<SourcePlace> find_sources(const MatchSet& matches, std::string_view name);
// The one that the user must mean. Throws Error, with the choices, if there is none or more than one.
SourcePlace choose_source(const MatchSet& matches, std::string_view name);
std::size_t choose_source(const Match& match, std::string_view name);

}  // namespace hindsight::replay

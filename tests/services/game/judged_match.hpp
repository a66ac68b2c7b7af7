#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "services/game/play/simulation.hpp"
#include "tests/services/game/order_census.hpp"

namespace hindsight::game {

struct JudgedMatch {
  SimulationResult result{};
  Counts errors{};    // By rule.
  Counts warnings{};  // By rule.
  Counts orders{};
  std::string first_error{};
  std::uint64_t events = 0;
  bool whole = true;
};

// Simulates a match, and has replay check its events as they come.
JudgedMatch judge(const Simulation& simulation);

}  // namespace hindsight::game

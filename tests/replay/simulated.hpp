#pragma once

#include "services/game/simulation.hpp"
#include "tests/replay/scene.hpp"

namespace hindsight::replay {

// A match of the example game.
Scene simulated(const game::Simulation& simulation);

}  // namespace hindsight::replay

#pragma once

#include "services/game/play/simulation.hpp"
#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {

// A match of the example game.
Scene simulated(const game::Simulation& simulation);

}  // namespace hindsight::replay

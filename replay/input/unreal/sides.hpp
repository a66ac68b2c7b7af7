#pragma once

#include <optional>

#include "replay/input/unreal/transcript.hpp"

namespace hindsight::replay::unreal {

// Gives each line of a play its side, and marks those for which that is a guess. `seen` is of the whole log.
// `forced` replaces every guess, but a line that can only be the other side's stays so.
void assign_sides(Play& play, SidesSeen seen, std::optional<Role> forced);

}  // namespace hindsight::replay::unreal

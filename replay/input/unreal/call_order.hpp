#pragma once

#include "replay/input/unreal/transcript.hpp"

namespace hindsight::replay::unreal {

// The engine prints `Activated` only when the ability's body returns, and `Ended` with no key. This puts a
// parent before its child and a start before its end, and gives each end the key and side of its start.
void restore_call_order(Play& play);

}  // namespace hindsight::replay::unreal

#pragma once

#include <span>

#include "replay/index/match_index.hpp"

namespace hindsight::replay {

// A source that has neither times nor frames is laid out by order alone. This makes each such source wait
// wherever it would otherwise hear a message before that was sent. Of messages that contradict each other,
// one is ignored. The stamps' times must be aligned already, and are not yet rounded.
void put_causes_first(std::span<IndexedSource> sources, std::span<const Message> messages);

}  // namespace hindsight::replay

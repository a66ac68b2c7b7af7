#pragma once

#include <string>

#include "replay/state/source_state.hpp"

// The forms in which `state` reports. Text is safe for a terminal.
namespace hindsight::replay {

std::string state_text(const SourceState& state);
std::string state_json(const SourceState& state);

std::string difference_text(const SourceState& left, const SourceState& right);
std::string difference_json(const SourceState& left, const SourceState& right);

}  // namespace hindsight::replay

#pragma once

#include <string>

#include "replay/summary/statistics.hpp"

// The forms in which `info` reports. Text is safe for a terminal.
namespace hindsight::replay {

std::string info_text(const Statistics& statistics);
std::string info_json(const Statistics& statistics);

}  // namespace hindsight::replay

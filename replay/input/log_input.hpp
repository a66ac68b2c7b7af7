#pragma once

#include <filesystem>

#include "replay/input/parts/input.hpp"

namespace hindsight::replay {

// A stored log as it stands now. Pruned events are left out, and so is a source that has no others.
std::unique_ptr<Input> open_log_input(const std::filesystem::path& directory);

}  // namespace hindsight::replay

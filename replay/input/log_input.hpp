#pragma once

#include <filesystem>

#include "replay/input/parts/input.hpp"

namespace hindsight::storage {
class LogView;
}

namespace hindsight::replay {

// A stored log as it stands now. Pruned events are left out, and so is a source that has no others.
std::unique_ptr<Input> open_log_input(const std::filesystem::path& directory);
// The same for a log that is open already, and must outlive the input. Its sources have no identity.
std::unique_ptr<Input> input_of(const storage::LogView& log);

}  // namespace hindsight::replay

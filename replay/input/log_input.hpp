#pragma once

#include <filesystem>

#include "replay/input/parts/input.hpp"
#include "storage/log/position.hpp"

namespace hindsight::storage {
class LogView;
}

namespace hindsight::replay {

// A stored log as it stands now. Pruned events are left out, and so is a source that has no others.
std::unique_ptr<Input> open_log_input(const std::filesystem::path& directory);
// The same for a log that is open already, and must outlive the input. Its sources have no identity.
std::unique_ptr<Input> input_of(const storage::LogView& log);
// The Match::identity() of a source of the log that has that id.
std::string identity_of(const storage::LogView& log, const std::string& log_id, storage::SourceId source);

}  // namespace hindsight::replay

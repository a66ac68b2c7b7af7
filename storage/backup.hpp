#pragma once

#include <filesystem>

#include "storage/audit.hpp"

namespace hindsight::storage {

// Copies all that the reader sees into a new log with the same identity and tree, so that the original's
// checkpoints hold for it. `to` must be missing or empty, and is not a log until the copy is whole. Returns
// its size.
std::uint64_t back_up(const LogReader& log, const std::filesystem::path& to, const Progress& progress = {});

// Throws unless `to` is missing or empty, and lies outside `from`.
void check_copy_target(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace hindsight::storage

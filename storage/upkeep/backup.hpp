#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "storage/audit/audit.hpp"

namespace hindsight::storage {

// Copies a log into a new one with the same identity and tree, so that the original's checkpoints hold for
// it. `to` must be missing or empty, and is not a log until the copy is whole. Returns its size.
//
// `bookmarks` names files, and folders of RocksDB, in which others keep their place in the log. Those that
// exist are copied first and in order, so that none is ahead of the copy.
std::uint64_t back_up(const std::filesystem::path& from, const std::filesystem::path& to,
                      const std::vector<std::string>& bookmarks = {}, const Progress& progress = {});

// Throws unless `to` is missing or empty, and lies outside `from`.
void check_copy_target(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace hindsight::storage

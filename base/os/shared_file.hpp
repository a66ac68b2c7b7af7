#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/file.hpp"

// Small files by which processes speak to one another. Every failure throws Error.
namespace hindsight {

// Puts `content` under that name in one step, and returns once that is durable. If root writes it, the file
// belongs to the owner of its folder, so that a service can read what its operator leaves for it.
void replace_file(const std::filesystem::path& path, std::string_view content);
// Empty if there is no such file.
std::optional<std::string> read_file_if_present(const std::filesystem::path& path);

// Both take an exclusive lock on a file or folder, which lasts as long as the result. The first waits for it.
File lock_file(const std::filesystem::path& path);
std::optional<File> try_lock_file(const std::filesystem::path& path);

}  // namespace hindsight

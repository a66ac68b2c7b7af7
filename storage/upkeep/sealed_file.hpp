#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/os/shared_file.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/tree/sha256.hpp"

// A small file that starts with the SHA-256 of the rest, for what must never be misread.
namespace hindsight::storage {

// As replace_file().
inline void write_sealed_file(const std::filesystem::path& path, std::string_view content) {
  replace_file(path, std::string(bytes_of(sha256({content}))).append(content));
}

// Empty if there is no such file. Throws Damage if it is not as it was written.
inline std::optional<std::string> read_sealed_file(const std::filesystem::path& path) {
  const std::optional<std::string> stored = read_file_if_present(path);
  if (!stored) return std::nullopt;
  std::string content = stored->substr(std::min(stored->size(), sizeof(Hash)));
  if (!stored->starts_with(bytes_of(sha256({content})))) throw Damage("{} is damaged", path.string());
  return content;
}

}  // namespace hindsight::storage

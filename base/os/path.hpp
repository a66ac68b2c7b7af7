#pragma once

#include <filesystem>
#include <system_error>

namespace hindsight {

// Whether `path` is `outer` itself or lies under it, through any links. `path` need not exist yet. What
// cannot be looked at counts as outside, and is reported when it is opened.
inline bool is_within(const std::filesystem::path& path, const std::filesystem::path& outer) {
  std::error_code ignored;
  for (auto place = std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
       place.has_relative_path(); place = place.parent_path()) {
    if (std::filesystem::equivalent(place, outer, ignored)) return true;
  }
  return false;
}

}  // namespace hindsight

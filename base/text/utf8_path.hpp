#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/text/utf8.hpp"

// A path is UTF-8 in our interface on every system. On Windows the standard library would take plain text to
// be in the machine's code page.
namespace hindsight {

inline std::filesystem::path path_of(std::string_view text) {
#ifdef _WIN32
  const std::string valid = repair_utf8(text);  // Otherwise the conversion would throw.
  return std::u8string(valid.begin(), valid.end());
#else
  return text;
#endif
}

inline std::string text_of_path(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace hindsight

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hindsight {

// Editors on Windows put it at the start of a file.
inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

inline std::string_view without_utf8_mark(std::string_view text) {
  return text.substr(text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0);
}

// The length of the valid UTF-8 character that `text` starts with, or 0.
std::size_t utf8_length(std::string_view text);

bool is_utf8(std::string_view text);

// `text` with U+FFFD for each invalid byte, cut between characters to at most `max_bytes`.
std::string repair_utf8(std::string_view text, std::size_t max_bytes = std::string::npos);

}  // namespace hindsight

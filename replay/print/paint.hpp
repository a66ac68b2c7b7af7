#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

// The colours of reports.
namespace hindsight::replay {

inline constexpr std::string_view kRed = "1;31";
inline constexpr std::string_view kGreen = "1;32";
inline constexpr std::string_view kYellow = "1;33";
inline constexpr std::string_view kCyan = "36";
inline constexpr std::string_view kBold = "1";

inline std::string paint(std::string_view text, std::string_view style, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

}  // namespace hindsight::replay

#pragma once

#include <fmt/format.h>

#include <string>

#include "base/terminal/printable.hpp"

namespace hindsight {

// "a, b, c and 7 more", or "none", for a message that offers choices. Each name goes through `show`.
template <class Names>
std::string first_few(const Names& names, std::string (*show)(std::string_view) = printable) {
  constexpr std::size_t kShown = 8;
  std::string text;
  std::size_t shown = 0;
  for (const auto& name : names) {
    if (shown == kShown) return fmt::format("{} and {} more", text, names.size() - kShown);
    text += (shown++ == 0 ? "" : ", ") + show(name);
  }
  return shown == 0 ? "none" : text;
}

}  // namespace hindsight

#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace hindsight {

// Something in the world went wrong: bad input, a missing file, a full disk. The message is one line that
// names the cause and the place. Code that a game links never throws it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error(message) {}

  template <class First, class... Rest>
  Error(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
      : std::runtime_error(fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

}  // namespace hindsight

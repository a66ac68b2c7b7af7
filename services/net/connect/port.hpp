#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

namespace hindsight {

// Whether a tcp:// endpoint ends in a port. ZeroMQ would wrap 70000 round to another one, and read 80x as 80.
inline bool ends_in_port(std::string_view endpoint) {
  const std::string_view digits = endpoint.substr(endpoint.rfind(':') + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), port);
  return error == std::errc() && end == digits.data() + digits.size();
}

}  // namespace hindsight

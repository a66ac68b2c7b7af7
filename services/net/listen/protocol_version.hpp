#pragma once

#include <fmt/format.h>

#include <string>

namespace hindsight::net {

// Why a publisher's or a subscriber's request is refused, when it is of another version of its protocol.
inline std::string wrong_protocol(unsigned theirs, unsigned ours) {
  return fmt::format("it uses protocol {}, and this build speaks protocol {}", theirs, ours);
}

}  // namespace hindsight::net

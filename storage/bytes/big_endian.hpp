#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "storage/bytes/damage.hpp"

// Numbers as they are stored: eight bytes, the highest first, so that keys sort as numbers do.
namespace hindsight::storage {

inline constexpr std::size_t kNumberBytes = 8;

inline std::string to_big_endian(std::uint64_t value) {
  std::string bytes(kNumberBytes, '\0');
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, value >>= 8U)
    *byte = static_cast<char>(value);
  return bytes;
}

// Throws Damage unless there are eight bytes.
inline std::uint64_t from_big_endian(std::string_view bytes) {
  if (bytes.size() != kNumberBytes) throw Damage("a stored number has {} bytes", bytes.size());
  std::uint64_t value = 0;
  for (const char byte : bytes) value = (value << 8U) | static_cast<unsigned char>(byte);
  return value;
}

}  // namespace hindsight::storage

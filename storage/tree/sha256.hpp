#pragma once

#include <array>
#include <initializer_list>
#include <string_view>

namespace hindsight::storage {

using Hash = std::array<char, 32>;

// The hash of the parts, joined in order.
Hash sha256(std::initializer_list<std::string_view> parts);

inline std::string_view bytes_of(const Hash& hash) { return {hash.data(), hash.size()}; }

// `bytes` must be 32.
inline Hash hash_from(std::string_view bytes) {
  Hash hash{};
  bytes.copy(hash.data(), hash.size());
  return hash;
}

}  // namespace hindsight::storage

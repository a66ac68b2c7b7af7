#pragma once

#include <algorithm>
#include <string_view>

namespace hindsight {

// Starts to bring the first of those bytes into the processor's cache. Many small pieces that lie far apart
// are then waited for together, and not one after another. GCC would drop a call to it, as one with no
// effect.
[[gnu::always_inline]] inline void prefetch(std::string_view bytes) {
  constexpr std::size_t kLineBytes = 64;
  constexpr std::size_t kMostBytes = 8 * kLineBytes;  // The processor foresees the rest by itself.
  for (std::size_t at = 0; at < std::min(bytes.size(), kMostBytes); at += kLineBytes)
    __builtin_prefetch(bytes.data() + at);
}

}  // namespace hindsight

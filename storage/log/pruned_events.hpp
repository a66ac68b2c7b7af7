#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "base/text/timestamp.hpp"
#include "storage/payload/payload.hpp"

namespace hindsight::storage {

// Consecutive events of one source that were pruned. It names no position, so it holds for any log of them.
struct PrunedEvents {
  static constexpr std::uint64_t kMostEvents = std::numeric_limits<std::uint32_t>::max();

  std::string match{};
  std::string source{};
  SeqRange seqs{};  // No more than kMostEvents.
  WallTime pruned_at{};
};

}  // namespace hindsight::storage

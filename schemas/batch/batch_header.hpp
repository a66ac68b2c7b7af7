#pragma once

#include <cstdint>
#include <string>

#include <hindsight/events.hpp>

namespace hindsight {

inline constexpr std::uint16_t kBatchVersion = 1;

// Whose events a batch holds, and which.
struct BatchHeader {
  std::string match{};
  std::string source{};
  Seq first_seq = 0;
  Seq last_seq = 0;
  Seq previous_seq = 0;  // The last seq sent before this batch. Those between were dropped.

  std::uint64_t events() const { return last_seq - first_seq + 1; }
};

struct SealedBatch {
  BatchHeader header{};
  std::string bytes{};
};

}  // namespace hindsight

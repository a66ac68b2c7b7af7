#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

namespace hindsight::test_kit {

// The standard fixes the engine's output but not its distributions, so these are ours: a seed gives the same
// match with any library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  // For another Random.
  std::uint64_t seed() { return engine_(); }
  // From 0 to count - 1. It is 0 if count is.
  std::size_t below(std::size_t count) { return count != 0 ? engine_() % count : 0; }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  bool chance(double probability) { return between(0, 1) < probability; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace hindsight::test_kit

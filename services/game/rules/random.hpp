#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

namespace hindsight::game {

// The standard fixes the engine's output but not its distributions, so these are ours: a seed gives the same
// match with any library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t seed() { return engine_(); }
  std::size_t below(std::size_t count) { return engine_() % count; }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  bool chance(double probability) { return between(0, 1) < probability; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace hindsight::game

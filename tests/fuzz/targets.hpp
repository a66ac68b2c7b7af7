#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hindsight::fuzz {

// One parser of outside bytes. `run` returns whether it accepted them, and must neither crash nor throw.
struct Target {
  std::string_view name;
  bool (*run)(std::string_view bytes);
  std::vector<std::string> (*seeds)();
};

std::span<const Target> all_targets();

}  // namespace hindsight::fuzz

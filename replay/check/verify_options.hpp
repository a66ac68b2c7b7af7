#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/check/finding.hpp"

namespace hindsight::replay {

struct CheckedMatch;
class Model;

struct VerifyOptions {
  std::optional<Profile> profile{};  // Overrides each source's own.
  double timeout_seconds = 5;
  std::vector<const RuleInfo*> disabled{};
  // A match whose replay needs about this many bytes is set aside.
  std::uint64_t match_memory = std::uint64_t{2} << 30U;
  // How many of a timeline's ticks wait for the other sources' to be compared with.
  std::size_t tick_window = 4096;
  // Makes a model of the caller's own, which judges each match beside the built-in ones.
  std::function<std::unique_ptr<Model>(CheckedMatch& match)> extra_model{};
};

}  // namespace hindsight::replay

#pragma once

#include <optional>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/check/finding.hpp"

namespace hindsight::replay {

struct VerifyOptions {
  std::optional<Profile> profile{};  // Overrides each source's own.
  double timeout_seconds = 5;
  std::vector<const RuleInfo*> disabled{};
};

}  // namespace hindsight::replay

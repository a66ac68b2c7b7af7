#pragma once

#include <string>
#include <vector>

#include "storage/log/log_view.hpp"

namespace hindsight::storage {

struct IdleMatch {
  std::string name;
  WallTime last_received;
};

// The matches that still have events and have received none since `before`, longest idle first. It
// reads every source there is; IdleMatchWalk is for a service.
std::vector<IdleMatch> matches_idle_since(const LogView& log, WallTime before);

}  // namespace hindsight::storage

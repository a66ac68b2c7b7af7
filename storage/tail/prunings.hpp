#pragma once

#include <vector>

#include "storage/log/pruned_events.hpp"
#include "storage/tail/history.hpp"

namespace hindsight::storage {

struct Pruning {
  Position position{};  // Of its record.
  std::vector<PrunedEvents> events{};
};

struct Prunings {
  std::vector<Pruning> found{};
  Position end{};  // Where to go on from.
};

// What the log says was pruned, in its records from `first` on. It stops at `end`, or sooner if there is much
// to read. Whatever keeps a copy of a log's contents follows these, so that it misses no pruning, whoever
// made it and whenever a process died.
Prunings read_prunings(History& history, Position first, Position end);

}  // namespace hindsight::storage

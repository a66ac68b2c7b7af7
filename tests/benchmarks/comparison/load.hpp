#pragma once

#include <optional>
#include <string>

#include "services/net/connect/curve.hpp"
#include "tests/benchmarks/workload.hpp"

namespace hindsight::comparison {

// As much as a publisher has in flight.
inline constexpr std::size_t kBytesInFlight = std::size_t{8} << 20U;

// How a workload is sent to a recorder.
struct Load {
  std::size_t connections = 1;              // Each source keeps to one.
  int rounds = 1;                           // It is played again and again, under other matches' names.
  std::optional<double> events_a_second{};  // Otherwise as fast as it is taken.
  curve::ClientKeys keys{};
};

// Connects, and then gives the seconds from the first batch sent to the last one acknowledged. Throws if one
// is refused. It stands for many games on other machines, so it does as little as it can.
double seconds_to_send(const std::string& endpoint, const Workload& workload, const Load& load);

}  // namespace hindsight::comparison

#include "test_kit/play/scenario_check.hpp"

#include <cmath>

#include "base/error/error.hpp"

namespace hindsight::test_kit {
namespace {

void require_range(std::string_view field, double value, double low, double high) {
  if (std::isnan(value) || value < low || value > high)
    throw Error("{} is {}, and must be from {} to {}", field, value, low, high);
}

}  // namespace

void check_numbers(const Scenario& scenario) {
  constexpr double kDay = 86400;
  require_range("Scenario::players", static_cast<double>(scenario.players), 1, 1000);
  require_range("Scenario::seconds", scenario.seconds, 0, kDay);
  require_range("Scenario::frames_per_second", scenario.frames_per_second, 1, 10000);
  require_range("Scenario::settle_within", scenario.settle_within, 0, kDay);
  const Network& network = scenario.network;
  // These two bounds catch milliseconds that were given for seconds.
  require_range("Network::latency, in seconds,", network.latency, 0, 5);
  require_range("Network::jitter, in seconds,", network.jitter, 0, 5);
  require_range("Network::loss", network.loss, 0, 0.99);
  require_range("Network::duplication", network.duplication, 0, 1);
  require_range("Network::stall_every", network.stall_every, 0, kDay);
  require_range("Network::disconnect_every", network.disconnect_every, 0, kDay);
}

}  // namespace hindsight::test_kit

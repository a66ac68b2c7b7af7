#pragma once

#include <functional>
#include <string>

#include "services/cluster/partitions.hpp"
#include "services/recorder/recorder.hpp"

namespace hindsight::cluster {

struct GatewayOptions {
  NatsOptions nats{};
  StreamSettings streams{};
  std::string endpoint = recorder::kDefaultEndpoint;
  net::AccessOptions access{};
  intake::IntakeLimits limits{};
  intake::HttpOptions http{};
};

// Stands in for a recorder, and keeps nothing. It calls `on_ready` with its endpoint and any URL for HTTP,
// and serves until told to stop.
void run_gateway(const GatewayOptions& options, Metrics& metrics,
                 const std::function<void(const std::string&, const std::string&)>& on_ready,
                 const std::function<bool()>& should_stop);

}  // namespace hindsight::cluster

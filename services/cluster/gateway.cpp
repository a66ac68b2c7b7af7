#include "services/cluster/gateway.hpp"

#include "services/cluster/stream_writer.hpp"

namespace hindsight::cluster {

void run_gateway(const GatewayOptions& options, Metrics& metrics,
                 const std::function<void(const std::string&)>& on_ready,
                 const std::function<bool()>& should_stop) {
  const net::Gate gate(options.access);
  net::Switchboard switchboard(gate, options.endpoint);
  recorder::Intake intake(switchboard, gate, metrics);
  StreamWriter streams(options.nats, options.streams, intake.outcome_handler(), metrics);
  on_ready(switchboard.endpoint());
  const std::function<void(net::Request)> take = [&](net::Request request) {
    intake.take(std::move(request), streams);
  };
  for (bool stopping = false; !stopping || !intake.is_idle(); stopping = should_stop()) {
    switchboard.turn(stopping || intake.is_full() ? nullptr : take);
    streams.dispatch();
  }
}

}  // namespace hindsight::cluster

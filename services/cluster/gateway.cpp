#include "services/cluster/gateway.hpp"

#include "services/cluster/stream_writer.hpp"

namespace hindsight::cluster {

void run_gateway(const GatewayOptions& options, Metrics& metrics,
                 const std::function<void(const std::string&)>& on_ready,
                 const std::function<bool()>& should_stop) {
  const net::AccessControl access(options.access);
  net::Router router(access, options.endpoint);
  recorder::Intake intake(router, access, metrics);
  StreamWriter streams(options.nats, options.streams, intake.outcome_handler(), metrics);
  on_ready(router.endpoint());
  const std::function<void(net::Request)> take = [&](net::Request request) {
    intake.take(std::move(request), streams);
  };
  for (bool stopping = false; !stopping || !intake.is_idle(); stopping = should_stop()) {
    router.poll(stopping || intake.is_full() ? nullptr : take);
    streams.dispatch();
  }
}

}  // namespace hindsight::cluster

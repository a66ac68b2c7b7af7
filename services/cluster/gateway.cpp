#include "services/cluster/gateway.hpp"

#include "services/cluster/stream_writer.hpp"

namespace hindsight::cluster {

void run_gateway(const GatewayOptions& options, Metrics& metrics,
                 const std::function<void(const std::string&, const std::string&)>& on_ready,
                 const std::function<bool()>& should_stop) {
  const net::AccessControl access(options.access, metrics);
  net::Router router(access, options.endpoint);
  intake::Intake intake(router, access, options.limits);
  StreamWriter streams(options.nats, options.streams, intake.outcome_handler(), metrics);
  std::optional<intake::HttpIntake> http;
  if (!options.http.address.empty()) http.emplace(options.http, access, router, intake, streams);
  on_ready(router.endpoint(), http ? http->url() : std::string());
  const std::function<void(net::Request)> take = [&](net::Request request) {
    intake.take(std::move(request), streams);
  };
  for (bool stopping = false; !stopping || !intake.is_idle(); stopping = should_stop()) {
    if (stopping && http) http->stop_taking();
    router.poll(stopping || intake.is_full() ? nullptr : take);
    streams.dispatch();
  }
}

}  // namespace hindsight::cluster

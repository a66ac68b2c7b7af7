#include "services/metrics/metrics_server.hpp"

#include <httplib.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <charconv>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/net/listen/endpoint.hpp"

namespace hindsight {
namespace {

// Returns the port.
int bind_http(httplib::Server& server, const std::string& address, bool beyond_loopback) {
  const std::size_t colon = address.rfind(':');
  const std::string digits = address.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), port);
  if (colon == std::string::npos || colon == 0 || (digits != "*" && (error != std::errc() || *end != '\0'))) {
    throw Error("--metrics takes HOST:PORT, such as 127.0.0.1:9447, not {}", in_quotes(address));
  }
  if (!beyond_loopback && !is_loopback("tcp://" + address)) {
    throw Error("the metrics at {} could be read from other machines: give --insecure to allow that",
                address);
  }
  std::string host = address.substr(0, colon);
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  // The default would share the port with whoever has it.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  const int bound = port == 0 ? server.bind_to_any_port(host) : (server.bind_to_port(host, port) ? port : -1);
  if (bound < 0) throw Error("cannot serve metrics on {}: it is in use, or not this machine's", address);
  return bound;
}

template <class Builder>
auto& family(prometheus::Registry& registry, Builder builder, const std::string& name,
             const std::string& help) {
  return builder.Name("hindsight_" + name).Help(help).Register(registry);
}

}  // namespace

struct MetricsServer::State {
  using Counters = prometheus::Family<prometheus::Counter>;

  prometheus::Registry registry;
  prometheus::Counter& events =
      family(registry, prometheus::BuildCounter(), "events_total", "New events made durable.").Add({});
  prometheus::Counter& bytes =
      family(registry, prometheus::BuildCounter(), "bytes_total", "Bytes of batches taken in.").Add({});
  prometheus::Histogram& sync = family(registry, prometheus::BuildHistogram(), "sync_seconds",
                                       "The time that each commit waited for the disk.")
                                    .Add({}, prometheus::Histogram::BucketBoundaries{
                                                 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5});
  Counters& refusals =
      family(registry, prometheus::BuildCounter(), "refusals_total", "Requests refused, by kind.");
  Counters& findings =
      family(registry, prometheus::BuildCounter(), "findings_total", "Live findings, by rule.");
  prometheus::Gauge& verifier_lag =
      family(registry, prometheus::BuildGauge(), "verifier_lag_batches", "Durable batches not yet checked.")
          .Add({});
  prometheus::Family<prometheus::Gauge>& subscriber_lag =
      family(registry, prometheus::BuildGauge(), "subscriber_lag_batches",
             "Durable batches that a subscriber has yet to read.");
  prometheus::Gauge& healthy =
      family(registry, prometheus::BuildGauge(), "healthy", "1 if the log can be written.").Add({});

  std::mutex mutex;
  std::map<std::string, prometheus::Gauge*> subscribers;
  std::string fault;

  httplib::Server server;
  std::string url;
  std::atomic<bool> ended = false;
  std::thread thread;
};

MetricsServer::MetricsServer(const std::string& address, bool beyond_loopback)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.healthy.Set(1);
  state.server.new_task_queue = [] { return new httplib::ThreadPool(4); };
  state.server.set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_payload_max_length(0);
  state.server.Get("/metrics", [&state](const httplib::Request&, httplib::Response& response) {
    response.set_content(prometheus::TextSerializer().Serialize(state.registry.Collect()),
                         "text/plain; version=0.0.4; charset=utf-8");
  });
  state.server.Get("/health", [&state](const httplib::Request&, httplib::Response& response) {
    const std::scoped_lock lock(state.mutex);
    response.status = state.fault.empty() ? 200 : 503;
    response.set_content((state.fault.empty() ? "ok" : printable(state.fault)) + "\n",
                         "text/plain; charset=utf-8");
  });
  const int port = bind_http(state.server, address, beyond_loopback);
  state.url = fmt::format("http://{}:{}", address.substr(0, address.rfind(':')), port);
  state.thread = std::thread([&state] {
    state.server.listen_after_bind();
    state.ended = true;
  });
}

MetricsServer::~MetricsServer() {
  // A server that has not begun would miss stop().
  while (!state_->server.is_running() && !state_->ended) std::this_thread::yield();
  state_->server.stop();
  state_->thread.join();
}

const std::string& MetricsServer::url() const { return state_->url; }

void MetricsServer::count_commit(std::uint64_t events, std::uint64_t bytes,
                                 std::chrono::nanoseconds sync_time) {
  state_->events.Increment(static_cast<double>(events));
  state_->bytes.Increment(static_cast<double>(bytes));
  state_->sync.Observe(std::chrono::duration<double>(sync_time).count());
}

void MetricsServer::count_refusal(std::string_view kind) {
  state_->refusals.Add({{"kind", std::string(kind)}}).Increment();
}

void MetricsServer::count_finding(std::string_view rule, std::string_view severity) {
  state_->findings.Add({{"rule", std::string(rule)}, {"severity", std::string(severity)}}).Increment();
}

void MetricsServer::set_verifier_lag(std::uint64_t positions) {
  state_->verifier_lag.Set(static_cast<double>(positions));
}

void MetricsServer::set_subscriber_lags(const std::map<std::string, std::uint64_t>& positions) {
  const std::scoped_lock lock(state_->mutex);
  std::erase_if(state_->subscribers, [&](const auto& entry) {
    if (positions.contains(entry.first)) return false;
    state_->subscriber_lag.Remove(entry.second);
    return true;
  });
  for (const auto& [name, lag] : positions) {
    prometheus::Gauge*& gauge = state_->subscribers[name];
    if (gauge == nullptr) gauge = &state_->subscriber_lag.Add({{"subscriber", name}});
    gauge->Set(static_cast<double>(lag));
  }
}

void MetricsServer::set_fault(const std::string& reason) {
  const std::scoped_lock lock(state_->mutex);
  state_->fault = reason;
  state_->healthy.Set(reason.empty() ? 1 : 0);
}

}  // namespace hindsight

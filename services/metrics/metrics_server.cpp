#include "services/metrics/metrics_server.hpp"

#include <httplib.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <optional>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/metrics/sender_refusals.hpp"
#include "services/metrics/verdict_metrics.hpp"
#include "services/net/listen/endpoint.hpp"
#include "services/net/listen/http_listener.hpp"

namespace hindsight {
namespace {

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
  SenderRefusals sender_refusals{
      family(registry, prometheus::BuildCounter(), "sender_refusals_total", "Requests refused, by sender.")};
  prometheus::Family<prometheus::Gauge>& connections =
      family(registry, prometheus::BuildGauge(), "connections", "Connections that are open.");
  Counters& accepted =
      family(registry, prometheus::BuildCounter(), "connections_total", "Connections accepted.");
  Counters& findings =
      family(registry, prometheus::BuildCounter(), "findings_total", "Live findings, by rule.");
  VerdictMetrics verdicts{
      family(registry, prometheus::BuildCounter(), "verdicts_total", "Verdicts on activations, by ability."),
      family(registry, prometheus::BuildHistogram(), "time_to_verdict_seconds",
             "The time that a client waited for a verdict, by ability.")};
  prometheus::Family<prometheus::Counter>& let_go = family(
      registry, prometheus::BuildCounter(), "let_go_total", "Sources that live verification gave up on.");
  prometheus::Counter& pruned =
      family(registry, prometheus::BuildCounter(), "pruned_matches_total", "Matches pruned.").Add({});
  prometheus::Gauge& size_target_unmet =
      family(registry, prometheus::BuildGauge(), "size_target_unmet", "1 if pruning cannot meet --max-size.")
          .Add({});
  // These three have a value only in a service that has such a thing.
  prometheus::Family<prometheus::Gauge>& log_size =
      family(registry, prometheus::BuildGauge(), "log_bytes", "The size of the log's directory.");
  prometheus::Family<prometheus::Gauge>& checkpoint_age =
      family(registry, prometheus::BuildGauge(), "checkpoint_age_seconds",
             "How long the log has had entries that no checkpoint covers.");
  prometheus::Family<prometheus::Gauge>& worker_lag = family(
      registry, prometheus::BuildGauge(), "worker_lag_batches", "Batches of the stream not yet stored.");
  prometheus::Gauge& verifier_lag =
      family(registry, prometheus::BuildGauge(), "verifier_lag_batches", "Durable batches not yet checked.")
          .Add({});
  prometheus::Family<prometheus::Gauge>& subscriber_lag =
      family(registry, prometheus::BuildGauge(), "subscriber_lag_batches",
             "Durable batches that a subscriber has yet to read.");
  prometheus::Gauge& healthy =
      family(registry, prometheus::BuildGauge(), "healthy", "0 while /health fails.").Add({});

  std::mutex mutex;
  std::map<std::string, prometheus::Gauge*> subscribers;
  std::map<std::string, std::string, std::less<>>
      faults;  // By job. Recording's has no name, and comes first.

  httplib::Server server;
  std::optional<net::HttpListener> listener;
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
    std::string reasons;
    for (const auto& [job, reason] : state.faults) reasons += printable(reason) + "\n";
    response.status = reasons.empty() ? 200 : 503;
    response.set_content(reasons.empty() ? "ok\n" : reasons, "text/plain; charset=utf-8");
  });
  const HostAndPort where = HostAndPort::parse(address, "--metrics");
  if (!beyond_loopback && !where.is_loopback()) {
    throw Error("the metrics at {} could be read from other machines: give --insecure to allow that",
                address);
  }
  count_connections("zeromq", 0);
  state.listener.emplace(state.server, where.host, where.port);
}

MetricsServer::~MetricsServer() = default;

const std::string& MetricsServer::url() const { return state_->listener->url(); }

void MetricsServer::count_commit(std::uint64_t events, std::uint64_t bytes,
                                 std::chrono::nanoseconds sync_time) {
  state_->events.Increment(static_cast<double>(events));
  state_->bytes.Increment(static_cast<double>(bytes));
  state_->sync.Observe(std::chrono::duration<double>(sync_time).count());
}

void MetricsServer::count_refusal(std::string_view kind, std::string_view sender) {
  state_->refusals.Add({{"kind", std::string(kind)}}).Increment();
  if (!sender.empty()) state_->sender_refusals.count(sender, kind);
}

void MetricsServer::count_connections(std::string_view protocol, std::int64_t change) {
  const prometheus::Labels labels{{"protocol", std::string(protocol)}};
  state_->connections.Add(labels).Increment(static_cast<double>(change));
  if (change >= 0) state_->accepted.Add(labels).Increment(static_cast<double>(change));
}

void MetricsServer::count_finding(std::string_view rule, std::string_view severity) {
  state_->findings.Add({{"rule", std::string(rule)}, {"severity", std::string(severity)}}).Increment();
}

void MetricsServer::count_verdict(std::string_view ability, std::string_view verdict,
                                  std::optional<double> seconds_since_request) {
  state_->verdicts.count(ability, verdict, seconds_since_request);
}

void MetricsServer::count_let_go(std::string_view kind) {
  state_->let_go.Add({{"kind", std::string(kind)}}).Increment();
}

void MetricsServer::count_pruned(std::uint64_t matches) {
  state_->pruned.Increment(static_cast<double>(matches));
}

void MetricsServer::set_size_target_unmet(bool is_unmet) { state_->size_target_unmet.Set(is_unmet ? 1 : 0); }

void MetricsServer::set_log_size(std::uint64_t bytes) {
  state_->log_size.Add({}).Set(static_cast<double>(bytes));
}

void MetricsServer::set_checkpoint_age(std::chrono::duration<double> age) {
  state_->checkpoint_age.Add({}).Set(age.count());
}

void MetricsServer::set_worker_lag(std::uint64_t batches) {
  state_->worker_lag.Add({}).Set(static_cast<double>(batches));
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

void MetricsServer::set_fault(const std::string& reason) { set_side_fault({}, reason); }

void MetricsServer::set_side_fault(std::string_view job, const std::string& reason) {
  const std::scoped_lock lock(state_->mutex);
  state_->faults.erase(std::string(job));
  if (!reason.empty()) state_->faults.emplace(job, reason);
  state_->healthy.Set(state_->faults.empty() ? 1 : 0);
}

}  // namespace hindsight

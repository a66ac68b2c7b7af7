#pragma once

#include <memory>
#include <string>

#include "services/metrics/metrics.hpp"

namespace hindsight {

// Keeps the metrics, and serves /metrics for Prometheus and /health over HTTP, on threads of its own.
class MetricsServer final : public Metrics {
 public:
  // `address` is HOST:PORT, where a port of * is chosen by the system. Throws if it cannot listen there, or
  // if other machines could reach it and that is not allowed.
  MetricsServer(const std::string& address, bool beyond_loopback);
  ~MetricsServer() override;

  const std::string& url() const;

  bool is_watched() const override { return true; }
  void count_commit(std::uint64_t events, std::uint64_t bytes, std::chrono::nanoseconds sync_time) override;
  void count_refusal(std::string_view kind, std::string_view sender) override;
  void count_connections(std::string_view protocol, std::int64_t change) override;
  void count_finding(std::string_view rule, std::string_view severity) override;
  void count_verdict(std::string_view ability, std::string_view verdict,
                     std::optional<double> seconds_since_request) override;
  void count_let_go(std::string_view kind) override;
  void count_pruned(std::uint64_t matches) override;
  void set_size_target_unmet(bool is_unmet) override;
  void set_log_size(std::uint64_t bytes) override;
  void set_checkpoint_age(std::chrono::duration<double> age) override;
  void set_worker_lag(std::uint64_t batches) override;
  void set_verifier_lag(std::uint64_t positions) override;
  void set_subscriber_lags(const std::map<std::string, std::uint64_t>& positions) override;
  void set_fault(const std::string& reason) override;
  void set_side_fault(std::string_view job, const std::string& reason) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hindsight

#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "services/net/listen/listener_metrics.hpp"

namespace hindsight {

// What a running recorder tells of itself. Any thread may call it. This base keeps nothing.
class Metrics : public net::ListenerMetrics {
 public:
  // Whether anything is kept, for a caller to whom counting is work.
  virtual bool is_watched() const { return false; }

  virtual void count_commit(std::uint64_t /*events*/, std::uint64_t /*bytes*/,
                            std::chrono::nanoseconds /*sync_time*/) {}
  virtual void count_finding(std::string_view /*rule*/, std::string_view /*severity*/) {}
  virtual void count_verdict(std::string_view /*ability*/, std::string_view /*verdict*/,
                             std::optional<double> /*seconds_since_request*/) {}
  // `kind` is "silent" or "unchecked".
  virtual void count_let_go(std::string_view /*kind*/) {}
  virtual void count_pruned(std::uint64_t /*matches*/) {}
  virtual void set_size_target_unmet(bool /*is_unmet*/) {}
  virtual void set_log_size(std::uint64_t /*bytes*/) {}
  virtual void set_checkpoint_age(std::chrono::duration<double> /*age*/) {}
  virtual void set_worker_lag(std::uint64_t /*batches*/) {}
  virtual void set_verifier_lag(std::uint64_t /*positions*/) {}
  // Every subscriber there is just now.
  virtual void set_subscriber_lags(const std::map<std::string, std::uint64_t>& /*positions*/) {}

  // While either of these has a reason set, /health answers 503 and gives it.
  // Why nothing can be acknowledged just now; empty when all is well.
  virtual void set_fault(const std::string& /*reason*/) {}
  // Why that job has stopped, though recording goes on; empty when it works.
  virtual void set_side_fault(std::string_view /*job*/, const std::string& /*reason*/) {}
};

}  // namespace hindsight

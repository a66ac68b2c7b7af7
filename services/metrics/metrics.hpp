#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace hindsight {

// What a running recorder tells of itself. Any thread may call it. This base keeps nothing.
class Metrics {
 public:
  virtual ~Metrics() = default;

  virtual void count_commit(std::uint64_t /*events*/, std::uint64_t /*bytes*/,
                            std::chrono::nanoseconds /*sync_time*/) {}
  virtual void count_refusal(std::string_view /*kind*/) {}
  virtual void count_finding(std::string_view /*rule*/, std::string_view /*severity*/) {}
  virtual void set_verifier_lag(std::uint64_t /*positions*/) {}
  // Every subscriber there is just now.
  virtual void set_subscriber_lags(const std::map<std::string, std::uint64_t>& /*positions*/) {}
  // Why nothing can be acknowledged just now; empty when all is well.
  virtual void set_fault(const std::string& /*reason*/) {}
};

}  // namespace hindsight

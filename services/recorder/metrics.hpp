#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace hindsight::recorder {

// What a running recorder tells of itself. Any thread may call it. This base keeps nothing.
class Metrics {
 public:
  virtual ~Metrics() = default;

  virtual void count_commit(std::uint64_t /*events*/, std::uint64_t /*bytes*/,
                            std::chrono::nanoseconds /*sync_time*/) {}
  virtual void count_refusal(std::string_view /*kind*/) {}
  // Why nothing can be acknowledged just now; empty when all is well.
  virtual void set_fault(const std::string& /*reason*/) {}
};

}  // namespace hindsight::recorder

#pragma once

#include <cstdint>
#include <string_view>

namespace hindsight::net {

// What listening sockets tell of their peers. Any thread may call it. This base keeps nothing.
class ListenerMetrics {
 public:
  virtual ~ListenerMetrics() = default;

  // `sender` is empty if access is open.
  virtual void count_refusal(std::string_view /*kind*/, std::string_view /*sender*/) {}
  // That many were accepted or, if it is negative, have ended.
  virtual void count_connections(std::string_view /*protocol*/, std::int64_t /*change*/) {}
};

}  // namespace hindsight::net

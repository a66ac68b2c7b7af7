#pragma once

#include <thread>

#include "services/net/listen/listener_metrics.hpp"

namespace zmq {
class context_t;  // NOLINT(readability-identifier-naming)
class socket_t;   // NOLINT(readability-identifier-naming)
}  // namespace zmq

namespace hindsight::net {

// Counts a socket's connections, and cuts off new ones while the process is short of file descriptors. ZeroMQ
// has no such limit: it would take the last one from the log, and then spin on the connections it cannot
// accept. Make it before the socket listens, and destroy it before the socket, both on the socket's thread.
class ConnectionCap {
 public:
  ConnectionCap(zmq::context_t& context, zmq::socket_t& socket, ListenerMetrics& metrics);
  ConnectionCap(ConnectionCap&&) = delete;
  ~ConnectionCap();

 private:
  zmq::socket_t* socket_;
  std::jthread thread_;
};

}  // namespace hindsight::net

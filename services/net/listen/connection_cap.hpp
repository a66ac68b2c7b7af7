#pragma once

#include <thread>

namespace zmq {
class context_t;  // NOLINT(readability-identifier-naming)
class socket_t;   // NOLINT(readability-identifier-naming)
}  // namespace zmq

namespace hindsight::net {

// Cuts off a socket's new connections while the process is short of file descriptors, and logs why. ZeroMQ
// has no such limit: it would take the last one from the log, and then spin on the connections it cannot
// accept. Make it before the socket listens, and destroy it before the socket, both on the socket's thread.
class ConnectionCap {
 public:
  ConnectionCap(zmq::context_t& context, zmq::socket_t& socket);
  ConnectionCap(ConnectionCap&&) = delete;
  ~ConnectionCap();

 private:
  zmq::socket_t* socket_;
  std::jthread thread_;
};

}  // namespace hindsight::net

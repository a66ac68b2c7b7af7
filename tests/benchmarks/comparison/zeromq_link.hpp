#pragma once

#include <zmq.hpp>

namespace hindsight::comparison {

// Two sockets joined over TCP, each with an I/O thread of its own, as in two processes.
struct ZeroMqLink {
  ZeroMqLink() {
    in.bind("tcp://127.0.0.1:*");
    out.connect(in.get(zmq::sockopt::last_endpoint));
  }

  zmq::context_t receiving;
  zmq::context_t sending;
  zmq::socket_t in{receiving, zmq::socket_type::pull};
  zmq::socket_t out{sending, zmq::socket_type::push};
};

}  // namespace hindsight::comparison

#include "services/net/connect/frames.hpp"

#include <zmq.h>

#include <cerrno>

namespace hindsight {

bool send_frames(void* socket, std::initializer_list<std::string_view> frames) {
  std::size_t left = frames.size();
  for (const std::string_view frame : frames) {
    const int flags = ZMQ_DONTWAIT | (--left != 0 ? ZMQ_SNDMORE : 0);
    // A signal may interrupt any call, even one that does not wait.
    while (zmq_send(socket, frame.data(), frame.size(), flags) < 0) {
      if (zmq_errno() != EINTR) return false;
    }
  }
  return true;
}

}  // namespace hindsight

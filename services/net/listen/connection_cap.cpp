#include "services/net/listen/connection_cap.hpp"

#include <sys/socket.h>
#include <zmq.hpp>

#include <atomic>
#include <cstring>

#include "base/error/error.hpp"
#include "services/net/listen/descriptor_reserve.hpp"

namespace hindsight::net {
namespace {

// An event is two frames: 16 bits of kind with 32 of value, and the endpoint.
void watch(zmq::socket_t& events, ListenerMetrics& metrics, const std::stop_token& stop) {
  DescriptorReserve reserve;
  std::int64_t open = 0;
  for (zmq::message_t frame; !stop.stop_requested();) {
    if (zmq_msg_recv(frame.handle(), events.handle(), 0) < 0 || !frame.more()) continue;
    std::uint16_t kind = 0;
    std::int32_t descriptor = 0;
    std::memcpy(&kind, frame.data(), sizeof kind);
    std::memcpy(&descriptor, frame.data<char>() + sizeof kind, sizeof descriptor);
    if (kind == ZMQ_EVENT_MONITOR_STOPPED) break;
    const std::int64_t change = kind == ZMQ_EVENT_ACCEPTED ? 1 : -1;
    if (change > 0 && reserve.refuses(descriptor)) ::shutdown(descriptor, SHUT_RDWR);
    open += change;
    metrics.count_connections("zeromq", change);
  }
  metrics.count_connections("zeromq", -open);
}

}  // namespace

ConnectionCap::ConnectionCap(zmq::context_t& context, zmq::socket_t& socket, ListenerMetrics& metrics)
    : socket_(&socket) {
  static std::atomic<std::uint64_t> made = 0;
  const std::string address = fmt::format("inproc://accepted-{}", ++made);
  zmq::socket_t events(context, zmq::socket_type::pair);
  events.set(zmq::sockopt::rcvtimeo, 500);
  // ZeroMQ stops accepting while this queue is full. Its own end holds 1,000 events, so with no more at this
  // end a burst cannot use up 1,024 kept descriptors before the thread has had its turn.
  events.set(zmq::sockopt::rcvhwm, 1);
  if (zmq_socket_monitor(socket.handle(), address.c_str(),
                         ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_MONITOR_STOPPED) != 0)
    throw Error("cannot listen: {}", zmq_strerror(zmq_errno()));
  events.connect(address);
  thread_ = std::jthread([events = std::move(events), &metrics](const std::stop_token& stop) mutable {
    watch(events, metrics, stop);
  });
}

ConnectionCap::~ConnectionCap() { zmq_socket_monitor(socket_->handle(), nullptr, 0); }

}  // namespace hindsight::net

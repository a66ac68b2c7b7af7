#include "services/net/connect/connection.hpp"

#include <zmq.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <utility>

#include "services/net/connect/frames.hpp"
#include "services/net/connect/port.hpp"

namespace hindsight {
namespace {

int terminate_context(void* context) {
  while (zmq_ctx_term(context) != 0 && zmq_errno() == EINTR) {
  }
  return 0;
}

std::optional<std::vector<std::string>> receive_frames(void* socket) {
  std::vector<std::string> frames;
  zmq_msg_t frame;
  zmq_msg_init(&frame);
  bool more = true;
  while (more) {
    if (zmq_msg_recv(&frame, socket, ZMQ_DONTWAIT) >= 0) {
      frames.emplace_back(static_cast<const char*>(zmq_msg_data(&frame)), zmq_msg_size(&frame));
      more = zmq_msg_more(&frame) != 0;
    } else if (zmq_errno() != EINTR) {
      break;
    }
  }
  zmq_msg_close(&frame);
  return more ? std::nullopt : std::optional(std::move(frames));
}

// Whether the endpoint's host is left to the resolver, and so may have an address of either family.
bool names_a_host(std::string_view endpoint) {
  constexpr std::string_view kScheme = "tcp://";
  return endpoint.starts_with(kScheme) && endpoint.find('[') == std::string_view::npos &&
         endpoint.find_first_not_of("0123456789.", kScheme.size()) < endpoint.rfind(':');
}

}  // namespace

Connection::Connection(curve::ClientKeys keys)
    : keys_(std::move(keys)),
      context_(zmq_ctx_new(), terminate_context),
      monitor_(nullptr, zmq_close),
      socket_(nullptr, zmq_close) {}

Connection::Handle Connection::make_socket(int type) const {
  Handle socket(zmq_socket(context_.get(), type), zmq_close);
  const int none = 0;
  zmq_setsockopt(socket.get(), ZMQ_LINGER, &none, sizeof none);
  return socket;
}

bool Connection::open(const std::string& endpoint) {
  if (endpoint.starts_with("tcp://") && !ends_in_port(endpoint)) {
    problem_ = "cannot connect to " + endpoint + ": it must end in a port, a number up to 65535";
    return false;
  }
  // The old socket must not block on telling a monitor that has gone.
  if (socket_) zmq_socket_monitor(socket_.get(), nullptr, 0);
  socket_ = make_socket(ZMQ_DEALER);
  monitor_ = make_socket(ZMQ_PAIR);
  is_up_ = has_connected_ = false;
  failed_attempts_ = 0;
  if (std::exchange(endpoint_, endpoint) != endpoint) problem_ = "nothing answers at " + endpoint;
  const std::initializer_list<std::pair<int, int>> options = {
      {ZMQ_IMMEDIATE, 1},  // Queue nothing for a peer that is not there.
      {ZMQ_SNDHWM, 0},     // The caller bounds what it has in flight.
      {ZMQ_IPV6, endpoint.find('[') != std::string::npos || by_ipv6_.contains(endpoint) ? 1 : 0},
      {ZMQ_RECONNECT_IVL, 100},
      {ZMQ_CONNECT_TIMEOUT, 3000},
      {ZMQ_HANDSHAKE_IVL, 5000},
      {ZMQ_TCP_KEEPALIVE, 1}};
  bool ready = keys_.apply_to(socket_.get());
  for (const auto& [option, value] : options)
    ready = ready && zmq_setsockopt(socket_.get(), option, &value, sizeof value) == 0;
  const std::string monitor_endpoint = "inproc://monitor-" + std::to_string(++opened_);
  ready = ready && zmq_socket_monitor(socket_.get(), monitor_endpoint.c_str(), ZMQ_EVENT_ALL) == 0 &&
          zmq_connect(monitor_.get(), monitor_endpoint.c_str()) == 0 &&
          zmq_connect(socket_.get(), endpoint.c_str()) == 0;
  if (!ready) {
    problem_ = "cannot connect to " + endpoint + ": " + zmq_strerror(zmq_errno()) +
               "; an endpoint looks like tcp://127.0.0.1:7447";
  }
  return ready;
}

bool Connection::wait(std::chrono::milliseconds timeout) {
  std::array<zmq_pollitem_t, 2> items{
      {{socket_.get(), 0, ZMQ_POLLIN, 0}, {monitor_.get(), 0, ZMQ_POLLIN, 0}}};
  zmq_poll(items.data(), items.size(), static_cast<long>(timeout.count()));
  return (items[1].revents & ZMQ_POLLIN) == 0 || read_monitor();
}

bool Connection::read_monitor() {
  bool held = true;
  while (const auto frames = receive_frames(monitor_.get())) {
    std::uint16_t event = 0;
    std::memcpy(&event, frames->front().data(), sizeof event);
    if (event == ZMQ_EVENT_CONNECTED) {
      has_connected_ = true;
    } else if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) {
      is_up_ = true;
    } else if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) {
      problem_ = endpoint_ + " refused our key: it is not on the allow-list, and no tickets are taken there";
      held = false;
    } else if (event == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL ||
               event == ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL) {
      problem_ = "the handshake with " + endpoint_ + " failed: check that it is a recorder, and " +
                 (keys_.server_key.empty() ? "whether it needs a key" : "that it has this public key");
      held = false;
    } else if (event == ZMQ_EVENT_DISCONNECTED || event == ZMQ_EVENT_CONNECT_RETRIED) {
      if (std::exchange(is_up_, false)) problem_ = "the connection to " + endpoint_ + " was lost";
      if (!has_connected_ && names_a_host(endpoint_)) turn_to_other_family();
      held = false;
    }
  }
  return held;
}

// ZeroMQ tries only one address of a name: with IPv6 on, never its IPv4 one. So the two take turns. The first
// failure chooses for the next open(). If the caller leaves it to ZeroMQ to try again, the second one
// reopens.
void Connection::turn_to_other_family() {
  if (++failed_attempts_ > 1) {
    open(std::string(endpoint_));
  } else if (by_ipv6_.erase(endpoint_) == 0) {
    by_ipv6_.insert(endpoint_);
  }
}

bool Connection::send(std::initializer_list<std::string_view> frames) {
  return send_frames(socket_.get(), frames);
}

std::optional<std::vector<std::string>> Connection::receive() { return receive_frames(socket_.get()); }

}  // namespace hindsight

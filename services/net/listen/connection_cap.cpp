#include "services/net/listen/connection_cap.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <zmq.hpp>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/error/error.hpp"

namespace hindsight::net {
namespace {

class Refusals {
 public:
  // The system gives out the lowest free descriptor, so a high one shows that all below it are in use.
  void refuse_if_short(int descriptor) {
    constexpr rlim_t kMostKept = 1024;
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t kept = std::min(limit.rlim_cur / 4, kMostKept);
    if (static_cast<rlim_t>(descriptor) < limit.rlim_cur - kept) return;
    ::shutdown(descriptor, SHUT_RDWR);
    ++untold_;
    if (std::chrono::steady_clock::now() < tell_at_) return;
    tell_at_ = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    spdlog::error(
        "refused {} connection{}: the limit on open files is {}, and the last {} are kept for the log; raise "
        "it with ulimit -n",
        untold_, untold_ == 1 ? "" : "s", limit.rlim_cur, kept);
    untold_ = 0;
  }

 private:
  std::uint64_t untold_ = 0;
  std::chrono::steady_clock::time_point tell_at_;
};

// An event is two frames: 16 bits of kind with 32 of value, and the endpoint.
void watch(zmq::socket_t& events, const std::stop_token& stop) {
  Refusals refusals;
  for (zmq::message_t frame; !stop.stop_requested();) {
    if (zmq_msg_recv(frame.handle(), events.handle(), 0) < 0 || !frame.more()) continue;
    std::uint16_t kind = 0;
    std::int32_t descriptor = 0;
    std::memcpy(&kind, frame.data(), sizeof kind);
    std::memcpy(&descriptor, frame.data<char>() + sizeof kind, sizeof descriptor);
    if (kind == ZMQ_EVENT_MONITOR_STOPPED) return;
    refusals.refuse_if_short(descriptor);
  }
}

}  // namespace

ConnectionCap::ConnectionCap(zmq::context_t& context, zmq::socket_t& socket) : socket_(&socket) {
  static std::atomic<std::uint64_t> made = 0;
  const std::string address = fmt::format("inproc://accepted-{}", ++made);
  zmq::socket_t events(context, zmq::socket_type::pair);
  events.set(zmq::sockopt::rcvtimeo, 500);
  // ZeroMQ stops accepting while this queue is full. Its own end holds 1,000 events, so with no more at this
  // end a burst cannot use up 1,024 kept descriptors before the thread has had its turn.
  events.set(zmq::sockopt::rcvhwm, 1);
  if (zmq_socket_monitor(socket.handle(), address.c_str(), ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_MONITOR_STOPPED) !=
      0)
    throw Error("cannot listen: {}", zmq_strerror(zmq_errno()));
  events.connect(address);
  thread_ = std::jthread(
      [events = std::move(events)](const std::stop_token& stop) mutable { watch(events, stop); });
}

ConnectionCap::~ConnectionCap() { zmq_socket_monitor(socket_->handle(), nullptr, 0); }

}  // namespace hindsight::net

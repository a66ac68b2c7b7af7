#include "services/net/listen/router.hpp"

#include <sys/eventfd.h>
#include <unistd.h>
#include <zmq.hpp>

#include <array>

#include "base/error/error.hpp"
#include "schemas/events/limits.hpp"
#include "services/net/connect/frames.hpp"

namespace hindsight::net {
namespace {

// A frame a little past the limit gets its reason; a far larger one is cut off unread.
constexpr std::int64_t kMaxFrameBytes = 2 * limits::kMaxBatchBytes;
constexpr int kQueuedRequestsPerPeer = 64;
constexpr int kQueuedRepliesPerPeer = 1024;
constexpr std::size_t kMostFramesKept = 4;

}  // namespace

Router::Router(const AccessControl& access, const std::string& endpoint)
    : socket_(std::make_unique<zmq::socket_t>(access.context(), zmq::socket_type::router)),
      cap_(access.context(), *socket_, access.metrics()) {
  socket_->set(zmq::sockopt::router_mandatory, true);
  socket_->set(zmq::sockopt::maxmsgsize, kMaxFrameBytes);
  socket_->set(zmq::sockopt::rcvhwm, kQueuedRequestsPerPeer);
  socket_->set(zmq::sockopt::sndhwm, kQueuedRepliesPerPeer);
  endpoint_ = access.listen(*socket_, endpoint);
  socket_->set(zmq::sockopt::linger, 200);  // For the last acknowledgements.
  wake_descriptor_ = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (wake_descriptor_ < 0) throw Error("cannot listen on {}: out of file descriptors", endpoint);
}

Router::~Router() { ::close(wake_descriptor_); }

void Router::poll(const std::function<void(Request)>& handler) {
  constexpr long kWaitMilliseconds = 50;
  std::array<zmq_pollitem_t, 2> items{
      {{nullptr, wake_descriptor_, ZMQ_POLLIN, 0}, {socket_->handle(), 0, ZMQ_POLLIN, 0}}};
  zmq_poll(items.data(), handler ? 2 : 1, kWaitMilliseconds);
  if (eventfd_t ignored = 0; items[0].revents != 0 && ::eventfd_read(wake_descriptor_, &ignored) == 0) {
    std::vector<std::function<void()>> tasks;
    {
      const std::scoped_lock lock(mutex_);
      tasks.swap(tasks_);
    }
    for (const auto& task : tasks) task();
  }
  constexpr std::size_t kBytesPerTurn = std::size_t{256} << 10U;
  constexpr std::size_t kRequestOverhead = 256;
  for (std::size_t bytes = 0; handler && bytes < kBytesPerTurn;) {
    std::optional<Request> request = receive();
    if (!request) break;
    bytes += request->frames.back().size() + kRequestOverhead;
    handler(std::move(*request));
  }
}

std::optional<Request> Router::receive() {
  zmq::message_t frame;
  const auto next_frame = [&] {
    while (zmq_msg_recv(frame.handle(), socket_->handle(), ZMQ_DONTWAIT) < 0) {
      if (zmq_errno() != EINTR) return false;
    }
    return true;
  };
  if (!next_frame()) return std::nullopt;
  Request request{frame.to_string(), {}, {}};
  while (frame.more() && next_frame()) {
    if (request.frames.size() < kMostFramesKept) request.frames.push_back(frame.to_string());
  }
  if (const char* key = zmq_msg_gets(frame.handle(), "User-Id")) request.public_key = key;
  if (const char* address = zmq_msg_gets(frame.handle(), "Peer-Address")) request.address = address;
  return request.frames.empty() ? std::nullopt : std::optional(std::move(request));
}

void Router::reply(const std::string& peer, const std::string& frame) {
  send_frames(socket_->handle(), {peer, frame});
}

void Router::post(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  ::eventfd_write(wake_descriptor_, 1);
}

}  // namespace hindsight::net

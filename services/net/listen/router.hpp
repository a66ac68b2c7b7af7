#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "services/net/listen/access_control.hpp"
#include "services/net/listen/connection_cap.hpp"

namespace hindsight::net {

struct Request {
  std::string peer;        // Names one connection, for the reply.
  std::string public_key;  // Empty if access is open.
  std::vector<std::string> frames;
  std::string address{};  // The sender's, with no port. Empty if it is not known.
};

// The ROUTER socket that publishers and subscribers connect to. All but post() belongs to the thread that
// calls poll().
class Router {
 public:
  Router(const AccessControl& access, const std::string& endpoint);
  Router(Router&&) = delete;
  ~Router();

  const std::string& endpoint() const { return endpoint_; }

  // Waits briefly, runs what was posted, and hands over a bounded number of requests, taken from the peers in
  // turn. With no handler, requests stay queued and in the end hold their senders back.
  void poll(const std::function<void(Request)>& handler);
  // Never waits. The reply is lost if the peer has gone, or is not reading.
  void reply(const std::string& peer, const std::string& frame);
  // From any thread: has the next poll() run `task`.
  void post(std::function<void()> task);

 private:
  std::optional<Request> receive();

  std::unique_ptr<zmq::socket_t> socket_;
  ConnectionCap cap_;
  std::string endpoint_;
  int wake_descriptor_;
  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
};

}  // namespace hindsight::net

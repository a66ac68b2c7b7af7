#pragma once

#include <chrono>
#include <initializer_list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "services/net/connect/curve.hpp"

namespace hindsight {

// A DEALER socket that knows whether it is connected, and why not. It uses ZeroMQ's C interface, since a game
// may be built without exceptions. It belongs to one thread at a time.
class Connection {
 public:
  explicit Connection(curve::ClientKeys keys);

  // Forgets whatever was queued, and starts afresh. False if the endpoint cannot be used at all.
  bool open(const std::string& endpoint);
  // Waits for a message or a change in the connection. False if the connection was lost, or could not be
  // made.
  bool wait(std::chrono::milliseconds timeout);

  bool is_up() const { return is_up_; }
  // Why it is not up.
  const std::string& problem() const { return problem_; }

  // Neither waits. The first returns false if the socket cannot take a message now, and the second returns
  // nothing if no message has come.
  bool send(std::initializer_list<std::string_view> frames);
  std::optional<std::vector<std::string>> receive();

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  Handle make_socket(int type) const;
  bool read_monitor();
  void turn_to_other_family();

  curve::ClientKeys keys_;
  Handle context_;
  Handle monitor_;
  Handle socket_;
  unsigned opened_ = 0;
  std::string endpoint_;
  std::set<std::string> by_ipv6_;  // The endpoints whose name is next looked up for an IPv6 address.
  // Both are about the present socket, whatever became of its handshake.
  bool has_connected_ = false;
  unsigned failed_attempts_ = 0;
  bool is_up_ = false;
  std::string problem_;
};

}  // namespace hindsight

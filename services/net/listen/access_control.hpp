#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "services/net/connect/curve.hpp"
#include "services/net/listen/allow_list.hpp"

namespace zmq {
class context_t;  // NOLINT(readability-identifier-naming)
class socket_t;   // NOLINT(readability-identifier-naming)
}  // namespace zmq

namespace hindsight::net {

struct AccessOptions {
  std::string secret_key_file{};
  std::string allow_list_file{};  // With the key, this turns CURVE on.
  bool insecure = false;          // Listen beyond loopback without it.
};

// Whom a socket lets in, if there is an allow-list.
enum class Audience : std::uint8_t {
  listed,  // Any listed key. Whoever reads the socket checks each message against its sender's grants.
  readers_of_all,  // Only keys that may read everything, since the socket sends the same to all its peers.
};

// Guards every socket that a recorder or gateway listens on. Its thread answers ZeroMQ's questions about
// keys, and reads the allow-list again when the file changes. Any thread may call it, and it must outlive the
// sockets.
class AccessControl {
 public:
  explicit AccessControl(AccessOptions options);
  AccessControl(AccessControl&&) = delete;
  ~AccessControl();

  zmq::context_t& context() const { return *context_; }
  // Secures the socket and binds it. Returns the endpoint with its real port. Throws if it cannot, or may
  // not.
  std::string listen(zmq::socket_t& socket, const std::string& endpoint,
                     Audience audience = Audience::listed) const;
  // As it stands now. Null if access is open to all. A message's "User-Id" is its sender's public key.
  std::shared_ptr<const AllowList> allow_list() const;
  // Rises when a reader of all stops being one. ZeroMQ asks only as a peer connects, so a socket for that
  // audience must then be made afresh.
  std::uint64_t revocations() const { return revocations_; }

 private:
  void run(zmq::socket_t& requests);
  void answer(zmq::socket_t& requests) const;
  bool reload();

  AccessOptions options_;
  std::optional<curve::KeyPair> keys_;
  std::unique_ptr<zmq::context_t> context_;
  mutable std::mutex mutex_;
  std::shared_ptr<const AllowList> allow_list_;
  std::string allow_list_text_;
  std::atomic<std::uint64_t> revocations_ = 0;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace hindsight::net

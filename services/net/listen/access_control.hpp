#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "services/net/connect/curve.hpp"
#include "services/net/listen/allow_list.hpp"
#include "services/net/listen/listener_metrics.hpp"
#include "services/net/tickets/ticket_keys.hpp"

namespace zmq {
class context_t;  // NOLINT(readability-identifier-naming)
class socket_t;   // NOLINT(readability-identifier-naming)
}  // namespace zmq

namespace hindsight::net {

class RefusalLog;
template <class Content>
class WatchedFile;

struct AccessOptions {
  std::string secret_key_file{};  // Turns CURVE on. It needs an allow-list, or keys for tickets.
  std::string allow_list_file{};
  bool insecure = false;  // Listen beyond loopback without CURVE.
  std::string ticket_keys_file{};
};

// Whom a socket lets in, if CURVE is on.
enum class Audience : std::uint8_t {
  // Any listed key or, if tickets are taken, any key at all. Whoever reads the socket checks each message
  // against its sender's grants.
  checked,
  readers_of_all,  // Only keys that may read everything, since the socket sends the same to all its peers.
};

// Who sent something.
struct Sender {
  // Its name on the allow-list, or its ticket's subject. Empty if access is open, or it could not prove one.
  std::string name{};
  std::string address{};
  std::string public_key{};
};

// Guards every socket that a recorder or gateway listens on. Its thread answers ZeroMQ's questions about
// keys, and reads the allow-list and the keys for tickets again when their files change. Any thread may call
// it, and it must outlive the sockets.
class AccessControl {
 public:
  AccessControl(AccessOptions options, ListenerMetrics& metrics);
  AccessControl(AccessControl&&) = delete;
  ~AccessControl();

  const AccessOptions& options() const { return options_; }
  zmq::context_t& context() const { return *context_; }
  ListenerMetrics& metrics() const { return *metrics_; }
  // Secures the socket and binds it. Returns the endpoint with its real port. Throws if it cannot, or may
  // not.
  std::string listen(zmq::socket_t& socket, const std::string& endpoint,
                     Audience audience = Audience::checked) const;

  // As it stands now. Null if CURVE is off. A message's "User-Id" is its sender's public key.
  std::shared_ptr<const AllowList> allow_list() const;
  // As they stand now. Null if tickets are not taken.
  std::shared_ptr<const TicketKeys> ticket_keys() const;
  // Takes in a change to either file that the thread has not seen yet. Call it before refusing for good.
  void refresh() const;
  // Rises when a reader of all stops being one. ZeroMQ asks only as a peer connects, so a socket for that
  // audience must then be made afresh.
  std::uint64_t revocations() const { return revocations_; }

  // Counts a refusal, and logs it without flooding the log.
  void note_refusal(const Sender& sender, std::string_view kind, std::string_view reason) const;

 private:
  void on_allow_list(const AllowList& list, const AllowList* before);
  void run(zmq::socket_t& requests);
  void answer(zmq::socket_t& requests) const;
  bool admits(const Sender& peer, Audience audience) const;

  AccessOptions options_;
  ListenerMetrics* metrics_;
  std::optional<curve::KeyPair> keys_;
  std::unique_ptr<zmq::context_t> context_;
  std::unique_ptr<RefusalLog> refusals_;
  std::unique_ptr<WatchedFile<AllowList>> allow_list_;
  std::unique_ptr<WatchedFile<TicketKeys>> ticket_keys_;
  std::atomic<std::uint64_t> revocations_ = 0;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace hindsight::net

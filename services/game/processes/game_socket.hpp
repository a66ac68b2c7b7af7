#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace hindsight::game {

// A peer that has said nothing for this long is taken to be gone.
inline constexpr double kSilenceSeconds = 5;
// So that a flood cannot keep a frame from ending.
inline constexpr int kMaxMessagesInFrame = 10'000;

struct Received {
  std::string address;  // Of the client that sent it. Empty on a client.
  std::string bytes;
};

// The game's ZeroMQ socket: a ROUTER on the server and a DEALER on a client. No call blocks.
class GameSocket {
 public:
  // Both throw Error if the endpoint is malformed or cannot be had.
  static GameSocket listen(const std::string& endpoint);
  static GameSocket connect(const std::string& endpoint);
  GameSocket(GameSocket&&) noexcept;
  ~GameSocket();

  // With the real port, if the system picked it.
  std::string endpoint() const;
  std::optional<Received> receive();
  // Returns false if the peer is gone, or has stopped reading. A client gives no address.
  bool send(std::string_view bytes, std::string_view address = {});

 private:
  struct Handles;

  explicit GameSocket(bool is_server);

  std::unique_ptr<Handles> handles_;
};

}  // namespace hindsight::game

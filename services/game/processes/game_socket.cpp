#include "services/game/processes/game_socket.hpp"

#include <zmq.hpp>

#include <cerrno>
#include <cstdint>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/game/play/game_message.hpp"
#include "services/net/connect/frames.hpp"
#include "services/net/listen/endpoint.hpp"

namespace hindsight::game {
namespace {

constexpr int kLingerMs = 500;  // For the last message of a match.
constexpr int kQueuedMessages = 100'000;

// A signal can interrupt even a call that does not block.
template <class Call>
auto despite_signals(Call call) {
  for (;;) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

std::string explain(const zmq::error_t& error) {
  const bool malformed = error.num() == EINVAL || error.num() == EPROTONOSUPPORT;
  return malformed ? "an endpoint looks like tcp://127.0.0.1:7777" : error.what();
}

}  // namespace

struct GameSocket::Handles {
  explicit Handles(bool server)
      : is_server(server), socket(context, server ? zmq::socket_type::router : zmq::socket_type::dealer) {}

  bool is_server;
  zmq::context_t context;
  zmq::socket_t socket;
};

GameSocket::GameSocket(bool is_server) : handles_(std::make_unique<Handles>(is_server)) {
  zmq::socket_t& socket = handles_->socket;
  socket.set(zmq::sockopt::linger, kLingerMs);
  socket.set(zmq::sockopt::maxmsgsize, std::int64_t{kMaxMessageBytes});
  socket.set(zmq::sockopt::sndhwm, kQueuedMessages);
  socket.set(zmq::sockopt::rcvhwm, 100);
  // A message that is dropped in silence would break the reliable channel.
  if (is_server) socket.set(zmq::sockopt::router_mandatory, true);
}

GameSocket::GameSocket(GameSocket&&) noexcept = default;
GameSocket::~GameSocket() = default;

GameSocket GameSocket::listen(const std::string& endpoint) {
  GameSocket server(true);
  try {
    server.handles_->socket.bind(bindable(endpoint));
  } catch (const zmq::error_t& error) {
    throw Error("cannot listen on {}: {}", printable(endpoint), explain(error));
  }
  return server;
}

GameSocket GameSocket::connect(const std::string& endpoint) {
  GameSocket client(false);
  try {
    client.handles_->socket.connect(endpoint);
  } catch (const zmq::error_t& error) {
    throw Error("cannot connect to {}: {}", printable(endpoint), explain(error));
  }
  return client;
}

std::string GameSocket::endpoint() const { return handles_->socket.get(zmq::sockopt::last_endpoint); }

std::optional<Received> GameSocket::receive() {
  zmq::message_t part;
  const auto next_part = [&] {
    return despite_signals(
        [&] { return handles_->socket.recv(part, zmq::recv_flags::dontwait).has_value(); });
  };
  if (!next_part()) return std::nullopt;
  Received received;
  if (handles_->is_server) {
    received.address = part.to_string();
    next_part();
  }
  received.bytes = part.to_string();
  // No message of the game has more parts.
  while (part.more() && next_part()) received.bytes.clear();
  return received;
}

bool GameSocket::send(std::string_view bytes, std::string_view address) {
  void* socket = handles_->socket.handle();
  return handles_->is_server ? send_frames(socket, {address, bytes}) : send_frames(socket, {bytes});
}

}  // namespace hindsight::game

#include "services/game/processes/client_process.hpp"

#include <utility>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::game {

ClientProcess::ClientProcess(const std::string& endpoint, std::function<bool()> should_stop)
    : endpoint_(endpoint), should_stop_(std::move(should_stop)), socket_(GameSocket::connect(endpoint)) {}

// Pings bypass the simulated network, so that only a real failure ends the connection.
double ClientProcess::next_frame() {
  constexpr double kPingEvery = 0.25;
  const double now = clock_.next_frame();
  if (now >= ping_at_) {
    ping_at_ = now + kPingEvery;
    socket_.send(to_datagram(GameMessage{Kind::ping}).bytes);
  }
  return now;
}

std::optional<std::string> ClientProcess::ask_for_match() {
  while (!should_stop_()) {
    const double now = next_frame();
    if (const std::optional<Received> received = socket_.receive()) {
      const std::optional<GameMessage> message = read_message(received->bytes);
      if (message && message->kind == Kind::ping && !message->text.empty()) return message->text;
    }
    if (now > kSilenceSeconds) {
      throw Error("no game server answered at {} within {} s; start one with 'hindsight server'",
                  printable(endpoint_), kSilenceSeconds);
    }
  }
  return std::nullopt;
}

void ClientProcess::play(GameClient& client, const test_kit::Network& network, std::uint64_t seed) {
  test_kit::Random seeds(seed);
  test_kit::Link up(network, seeds.seed());
  test_kit::Link down(network, seeds.seed());
  double heard_at = next_frame();
  for (;;) {
    const double now = next_frame();
    for (int count = 0; count < kMaxMessagesInFrame; ++count) {
      std::optional<Received> received = socket_.receive();
      if (!received) break;
      const std::optional<GameMessage> message = read_message(received->bytes);
      if (!message) continue;
      // A server that tells a player the match's name has been restarted, and no longer knows the player.
      if (message->kind != Kind::ping || message->text.empty() || !client.result().joined) heard_at = now;
      if (message->kind != Kind::ping)
        down.send(now, {std::move(received->bytes), needs_reliable_channel(*message)});
    }
    while (const auto bytes = down.receive(now)) client.receive(*bytes);
    client.tick(now);
    for (Datagram& datagram : client.take_outgoing()) up.send(now, std::move(datagram));
    while (const auto bytes = up.receive(now)) socket_.send(*bytes);

    if (client.is_over()) return;
    if (should_stop_()) {
      client.lose_server();
      socket_.send(to_datagram(GameMessage{Kind::leave}).bytes);
      return;
    }
    if (now - heard_at > kSilenceSeconds && down.is_empty()) {
      client.lose_server();
      throw Error("the game server at {} has not answered for {} s", printable(endpoint_), kSilenceSeconds);
    }
  }
}

}  // namespace hindsight::game

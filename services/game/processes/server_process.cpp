#include "services/game/processes/server_process.hpp"

#include <map>

#include "services/game/processes/frame_clock.hpp"

namespace hindsight::game {

MatchResult serve(GameSocket& socket, GameServer& server, const std::string& match,
                  const std::function<bool()>& should_stop) {
  FrameClock clock;
  std::map<std::string, double> heard_at;  // Players only, so strangers cost nothing.
  while (!server.is_over()) {
    const double now = clock.next_frame();
    server.tick(now);
    for (int count = 0; count < kMaxMessagesInFrame; ++count) {
      const std::optional<Received> received = socket.receive();
      if (!received) break;
      const std::optional<GameMessage> message = read_message(received->bytes);
      if (message && message->kind == Kind::ping) {
        const GameMessage answer{Kind::ping, server.is_player(received->address) ? "" : match};
        socket.send(to_datagram(answer).bytes, received->address);
      } else {
        server.receive(received->address, received->bytes);
      }
      if (server.is_player(received->address)) heard_at[received->address] = now;
    }

    for (const auto& [address, time] : heard_at) {
      if (now - time > kSilenceSeconds) server.give_up_on(address);
    }
    std::erase_if(heard_at, [&](const auto& entry) { return !server.is_player(entry.first); });
    if (should_stop()) server.abort("the server was stopped");
    for (const Addressed& out : server.take_outgoing()) {
      if (!socket.send(out.datagram.bytes, out.address)) server.give_up_on(out.address);
    }
  }
  return server.result();
}

}  // namespace hindsight::game

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "services/game/play/game_client.hpp"
#include "services/game/processes/frame_clock.hpp"
#include "services/game/processes/game_socket.hpp"
#include "test_kit/network/link.hpp"

namespace hindsight::game {

// A client's connection to a server, in real time. Both of its calls throw Error if the server says nothing
// for kSilenceSeconds, and return early when `should_stop` says so.
class ClientProcess {
 public:
  ClientProcess(const std::string& endpoint, std::function<bool()> should_stop);

  // The name of the server's match, which a client needs before it can record.
  std::optional<std::string> ask_for_match();
  // Plays to the end. The game's messages, both ways, pass through `network` on top of the real one.
  void play(GameClient& client, const test_kit::Network& network, std::uint64_t seed);

 private:
  double next_frame();

  std::string endpoint_;
  std::function<bool()> should_stop_;
  GameSocket socket_;
  FrameClock clock_;
  double ping_at_ = 0;
};

}  // namespace hindsight::game

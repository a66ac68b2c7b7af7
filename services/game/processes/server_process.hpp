#pragma once

#include <functional>
#include <string>

#include "services/game/play/game_server.hpp"
#include "services/game/processes/game_socket.hpp"

namespace hindsight::game {

// Runs the match in real time until it is over, or `should_stop` says so. A client that falls silent is given
// up.
MatchResult serve(GameSocket& socket, GameServer& server, const std::string& match,
                  const std::function<bool()>& should_stop);

}  // namespace hindsight::game

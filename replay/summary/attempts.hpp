#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "replay/match/match.hpp"

namespace hindsight::replay {

// One request by a client, and what came of it.
struct Attempt {
  Name witness{};  // The source whose event this is.
  std::size_t witness_place = 0;
  Seq seq = 0;
  double time = 0;
  Name client{};
  Name actor{};
  Name ability{};
  std::uint16_t key = 0;
  // From a server, "accepted" or "refused". From the client, "confirmed", "rejected" or "unanswered".
  std::string_view outcome{};
  Name reason{};
  Name blocked_by{};
};

// A server's word is the one to trust, so the client's own is given only for a request that no server
// recorded.
void for_each_attempt(const Match& match, std::string_view client,
                      const std::function<void(const Attempt&)>& visit);

}  // namespace hindsight::replay

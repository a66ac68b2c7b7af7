#pragma once

#include <fmt/format.h>

#include <string>

namespace hindsight::test {

// A word that is in that player's events, and in the text of the one finding that they give.
inline std::string secret_of(std::string_view match, std::string_view player) {
  return fmt::format("secret-{}-of-{}", player, match);
}

// The trace of one client, PLAYER~1f, which has the label player=PLAYER.
inline std::string erasable_trace(std::string_view match, std::string_view player) {
  return fmt::format(
      R"({{"match":"{0}","source":"{1}~1f","type":"source_started","role":"client","labels":{{"player":"{1}"}}}}
{{"match":"{0}","source":"{1}~1f","type":"activation_confirmed","ability":"{2}","key":7}}
{{"match":"{0}","source":"{1}~1f","type":"source_stopped"}}
)",
      match, player, secret_of(match, player));
}

}  // namespace hindsight::test

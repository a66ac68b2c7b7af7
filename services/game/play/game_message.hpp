#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/prediction/packet.hpp>

#include "test_kit/network/link.hpp"

namespace hindsight::game {

inline constexpr std::size_t kMaxMessageBytes = prediction::kMaxPacketBytes + 1024;

// schemas/game.fbs says what each means.
enum class Kind : std::uint8_t {
  ping,
  play,
  join,
  idle,
  agree,
  disagree,
  leave,
  welcome,
  start,
  stop,
  compare
};

struct GameMessage {
  Kind kind = Kind::ping;
  std::string text{};
  std::vector<double> values{};
};

using test_kit::Datagram;

Datagram to_datagram(const GameMessage& message);
Datagram to_datagram(const prediction::Packet& packet);
bool needs_reliable_channel(const GameMessage& message);
// Safe on any bytes. Empty if they are not a message.
std::optional<GameMessage> read_message(std::string_view bytes);

}  // namespace hindsight::game

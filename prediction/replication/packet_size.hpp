#pragma once

#include <algorithm>
#include <cstddef>

#include <hindsight/prediction/peer.hpp>

// The most that the parts of an unreliable packet take once it is encoded.

namespace hindsight::prediction::detail {

// The tables around an update, a fragment or a receipt, with their padding.
inline constexpr std::size_t kFrameBytes = 112;
inline constexpr std::size_t kKeyBytes = 2;
inline constexpr std::size_t kActorVersionBytes = 16;

// Returns what is left for the contents of a packet.
inline std::size_t room_in_packet(const Settings& settings) {
  return std::clamp<std::size_t>(settings.max_packet_bytes, 256, kMaxPacketBytes) - kFrameBytes;
}

std::size_t encoded_size_bound(const ActorState& state, bool compact);

}  // namespace hindsight::prediction::detail

#include "services/game/play/game_message.hpp"

#include <cstring>

#include "schemas/game_generated.h"

namespace hindsight::game {

static_assert(static_cast<int>(wire::Kind::MAX) == static_cast<int>(Kind::compare));

Datagram to_datagram(const GameMessage& message) {
  flatbuffers::FlatBufferBuilder builder;
  const auto text = builder.CreateString(message.text);
  const auto values = message.values.empty() ? 0 : builder.CreateVector(message.values);
  wire::FinishMessageBuffer(
      builder, wire::CreateMessage(builder, static_cast<wire::Kind>(message.kind), text, values));
  return {std::string(reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize())};
}

Datagram to_datagram(const prediction::Packet& packet) {
  GameMessage message{Kind::play};
  encode(packet, message.text);
  return {to_datagram(message).bytes, is_reliable(packet)};
}

bool needs_reliable_channel(const GameMessage& message) {
  const std::optional<prediction::Packet> packet =
      message.kind == Kind::play ? prediction::decode(message.text) : std::nullopt;
  return !packet || is_reliable(*packet);
}

std::optional<GameMessage> read_message(std::string_view bytes) {
  if (bytes.size() < 2 * sizeof(flatbuffers::uoffset_t) || bytes.size() > kMaxMessageBytes)
    return std::nullopt;
  // A received frame need not be aligned.
  std::vector<std::uint64_t> aligned(bytes.size() / sizeof(std::uint64_t) + 1);
  const auto* data =
      static_cast<const std::uint8_t*>(std::memcpy(aligned.data(), bytes.data(), bytes.size()));
  flatbuffers::Verifier verifier(data, bytes.size());
  if (!wire::VerifyMessageBuffer(verifier)) return std::nullopt;

  const wire::Message& root = *wire::GetMessage(data);
  if (root.kind() > wire::Kind::MAX) return std::nullopt;
  GameMessage message{static_cast<Kind>(root.kind()), flatbuffers::GetString(root.text())};
  if (const auto* values = root.values()) {
    // The verifier checks the alignment of a list's length, not of its elements.
    if ((values->Data() - data) % alignof(double) != 0 && values->size() != 0) return std::nullopt;
    message.values.assign(values->begin(), values->end());
  }
  return message;
}

}  // namespace hindsight::game

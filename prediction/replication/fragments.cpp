#include "prediction/replication/fragments.hpp"

#include <algorithm>
#include <utility>

namespace hindsight::prediction::detail {

void send_in_fragments(StateUpdate update, std::uint32_t serial, std::size_t room,
                       std::vector<Packet>& packets) {
  std::string bytes;
  encode(std::move(update), bytes);
  const auto count = static_cast<std::uint16_t>((bytes.size() + room - 1) / room);
  for (std::uint16_t index = 0; index < count; ++index)
    packets.emplace_back(
        StateUpdate{.fragment = Fragment{serial, index, count, bytes.substr(index * room, room)}});
}

Drop Reassembly::add(const Fragment& fragment, std::optional<StateUpdate>& whole) {
  constexpr std::size_t kMostPartials = 32;
  if (fragment.index >= fragment.count || fragment.bytes.empty()) return Drop::malformed;
  auto partial = std::ranges::find(partials_, fragment.serial, &Partial::serial);
  if (partial == partials_.end()) {
    if (partials_.size() == kMostPartials) partials_.erase(partials_.begin());
    partial = partials_.insert(partials_.end(),
                               {fragment.serial, std::vector<std::string>(fragment.count), fragment.count});
  }
  if (partial->parts.size() != fragment.count) return Drop::malformed;
  if (!partial->parts[fragment.index].empty()) return Drop::none;
  if (partial->bytes + fragment.bytes.size() > kMaxPacketBytes) return Drop::malformed;
  partial->parts[fragment.index] = fragment.bytes;
  partial->bytes += fragment.bytes.size();
  if (--partial->missing != 0) return Drop::none;

  std::string bytes;
  for (const std::string& part : partial->parts) bytes += part;
  partials_.erase(partial);
  std::optional<Packet> packet = decode(bytes);
  auto* update = packet ? std::get_if<StateUpdate>(&*packet) : nullptr;
  if (update == nullptr || update->fragment) return Drop::malformed;
  whole = std::move(*update);
  return Drop::none;
}

}  // namespace hindsight::prediction::detail

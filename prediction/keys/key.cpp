#include <hindsight/prediction/key.hpp>

namespace hindsight::prediction {
namespace {

constexpr std::uint64_t kValidBit = 1;
constexpr std::uint64_t kHasBaseBit = 2;
constexpr std::uint64_t kServerBit = 4;
// An invalid key has no "has a base" bit, so its "server initiated" bit comes second.
constexpr std::uint64_t kServerBitWhenInvalid = 2;
constexpr int kNumberShift = 3;
constexpr int kBaseShift = 19;

}  // namespace

int PackedKey::size() const {
  if ((bits & kValidBit) == 0) return 2;
  return (bits & kHasBaseBit) != 0 ? kBaseShift + 16 : kBaseShift;
}

PackedKey pack(Key key, ClientId receiver) {
  const bool valid =
      key && (key.connection == ClientId::none || key.connection == receiver || key.server_initiated);
  if (!valid) return {key.server_initiated ? kServerBitWhenInvalid : 0};
  return {kValidBit | (key.base != 0 ? kHasBaseBit : 0) | (key.server_initiated ? kServerBit : 0) |
          std::uint64_t{key.number} << kNumberShift | std::uint64_t{key.base} << kBaseShift};
}

std::optional<Key> unpack(PackedKey packed, ClientId sender) {
  const std::uint64_t bits = packed.bits;
  if (bits >> packed.size() != 0) return std::nullopt;
  if ((bits & kValidBit) == 0) return Key{.server_initiated = (bits & kServerBitWhenInvalid) != 0};

  Key key{.number = static_cast<std::uint16_t>(bits >> kNumberShift),
          .base = static_cast<std::uint16_t>(bits >> kBaseShift),
          .server_initiated = (bits & kServerBit) != 0};
  if (key.number == 0 || key.number > kLastKey || key.base > kLastKey) return std::nullopt;
  if ((bits & kHasBaseBit) != 0 && key.base == 0) return std::nullopt;
  if (!key.server_initiated) key.connection = sender;
  return key;
}

}  // namespace hindsight::prediction

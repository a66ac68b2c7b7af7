#include "storage/log/layout.hpp"

#include "storage/bytes/big_endian.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/bytes/varint.hpp"
#include "storage/tree/merkle.hpp"

namespace hindsight::storage::layout {
namespace {

constexpr std::size_t kBatchHeaderBytes = 2 * kNumberBytes;
// No UTF-8 text holds this byte.
constexpr char kNameSeparator = '\xFF';

}  // namespace

std::string position_key(Position position) { return to_big_endian(to_number(position)); }
std::string block_key(BlockKey key) { return position_key(key.first) + to_big_endian(key.entries_before); }
std::string key_after(Position position) { return position_key(position) + '\xFF'; }

BlockKey read_block_key(std::string_view key) {
  const std::uint64_t first = from_big_endian(key.substr(0, kNumberBytes));
  return {Position{first}, key.size() == kNumberBytes ? first : from_big_endian(key.substr(kNumberBytes))};
}

SharedBlock read_block(BlockPlace place, std::string_view key, std::string_view value) {
  const Position first = read_block_key(key).first;
  try {
    if (place == BlockPlace::journal || key.size() != kNumberBytes)
      return std::make_shared<const EnvelopeBlock>(place, first, std::string(value));
    ByteReader in(value);
    const std::string_view nodes = in.take(merkle::nodes_completed_by(to_number(first)) * sizeof(Hash));
    return std::make_shared<const EnvelopeBlock>(first, nodes, in.rest());
  } catch (const Damage& damage) {
    throw Damage("the envelopes from position {} cannot be read: {}", first, damage.what());
  }
}

std::string batch_prefix(SourceId source) { return to_big_endian(to_number(source)); }
std::string batch_key(SourceId source, Seq first_seq) {
  return batch_prefix(source) + to_big_endian(first_seq);
}
Seq read_first_seq(std::string_view batch_key) {
  return from_big_endian(batch_key.substr(std::min(batch_key.size(), kNumberBytes)));
}

std::string batch_value_header(const BatchValue& value) {
  return to_big_endian(to_number(value.position)) +
         to_big_endian(std::uint64_t{value.events} << 32U | static_cast<std::uint64_t>(value.codec));
}

BatchValue read_batch_value(std::string_view value) {
  if (value.size() < kBatchHeaderBytes) throw Damage("a stored batch is cut short");
  const Position position{from_big_endian(value.substr(0, kNumberBytes))};
  const std::uint64_t details = from_big_endian(value.substr(kNumberBytes, kNumberBytes));
  const auto events = static_cast<std::uint32_t>(details >> 32U);
  const auto codec = static_cast<std::uint32_t>(details);
  if (events == 0 || codec > static_cast<std::uint32_t>(Codec::pruned_run)) {
    throw Damage("the batch at position {} has a bad header", position);
  }
  return {position, events, static_cast<Codec>(codec), value.substr(kBatchHeaderBytes)};
}

std::string catalog_key(CatalogKey key) {
  return std::string(key.match).append(1, kNameSeparator).append(key.source);
}

std::string_view match_prefix_of(std::string_view key) {
  const std::size_t separator = key.find(kNameSeparator);
  return key.substr(0, separator == std::string_view::npos ? 0 : separator + 1);
}

CatalogKey read_catalog_key(std::string_view key) {
  const std::size_t separator = key.find(kNameSeparator);
  if (separator == std::string_view::npos) throw Damage("the catalog holds a key that names no source");
  return {key.substr(0, separator), key.substr(separator + 1)};
}

std::string catalog_value(SourceId source) { return to_big_endian(to_number(source)); }
SourceId read_catalog_value(std::string_view value) { return SourceId{from_big_endian(value)}; }

}  // namespace hindsight::storage::layout

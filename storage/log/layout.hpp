#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "storage/log/envelope.hpp"

// The keys and values of a log, as docs/log-format.md describes them. What reads a value throws Damage if it
// is not of the right shape.
namespace hindsight::storage {

// A source is known by the position of the first batch stored for it.
using SourceId = Position;

enum class Codec : std::uint8_t { raw, zstd, pruned };

namespace layout {

// Big-endian, so that keys sort as numbers.
std::string number(std::uint64_t value);
std::uint64_t read_number(std::string_view bytes);

// In "envelopes", under number(position).
struct EnvelopeValue {
  std::string_view nodes;  // The hashes of the subtrees that this leaf completed.
  std::string_view leaf;
};
std::string envelope_value(std::span<const Hash> nodes, std::string_view leaf);
EnvelopeValue read_envelope_value(Position position, std::string_view value);

// In "batches".
struct BatchValue {
  Position position = 0;
  std::uint32_t events = 0;
  Codec codec = Codec::raw;
  std::string_view payload{};
};
std::string batch_key(SourceId source, Seq first_seq);
std::string batch_value_header(const BatchValue& value);
BatchValue read_batch_value(std::string_view value);

// In "default", with number(source id) as the value.
struct CatalogKey {
  std::string_view match;
  std::string_view source;
};
std::string catalog_key(CatalogKey key);
CatalogKey read_catalog_key(std::string_view key);

}  // namespace layout
}  // namespace hindsight::storage

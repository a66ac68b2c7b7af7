#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "storage/log/envelope_block.hpp"

// The keys and values of a log, as docs/log-format.md describes them. What reads a value throws Damage if it
// is not of the right shape. Only storage/log/ includes this.
namespace hindsight::storage {

// What a value of "batches" holds. The first three are one batch as it was sent, and the others a run of
// packed ones.
enum class Codec : std::uint8_t { raw, zstd, pruned, run, pruned_run };

namespace layout {

// A source's id is the position of the first batch that was stored for it.
inline SourceId source_starting_at(Position position) { return SourceId{to_number(position)}; }
inline Position first_position_of(SourceId source) { return Position{to_number(source)}; }

// In "envelopes", and in "journal", whose keys have no count.
struct BlockKey {
  Position first{};
  // How many entries of "envelopes" come before it, by which a lost file shows. Format 1 has one for each
  // position.
  std::uint64_t entries_before = 0;
};
std::string position_key(Position position);
std::string block_key(BlockKey key);
// What sorts after the key of every block that starts at or before `position`, and before all others.
std::string key_after(Position position);
BlockKey read_block_key(std::string_view key);
SharedBlock read_block(BlockPlace place, std::string_view key, std::string_view value);

// In "journal": the key of an empty entry that is no block, and sorts before them all.
inline constexpr std::string_view kJournalAnchor{"\0", 1};

// In "batches".
struct BatchValue {
  Position position{};
  std::uint32_t events = 0;
  Codec codec = Codec::raw;
  std::string_view payload{};
};
// What the keys of all that source's batches start with.
std::string batch_prefix(SourceId source);
std::string batch_key(SourceId source, Seq first_seq);
Seq read_first_seq(std::string_view batch_key);
std::string batch_value_header(const BatchValue& value);
BatchValue read_batch_value(std::string_view value);

// In "default".
struct CatalogKey {
  std::string_view match;
  std::string_view source;
};
std::string catalog_key(CatalogKey key);
// What the keys of all that match's sources start with. Empty if it is no key of the catalog.
std::string_view match_prefix_of(std::string_view key);
CatalogKey read_catalog_key(std::string_view key);
std::string catalog_value(SourceId source);
SourceId read_catalog_value(std::string_view value);

}  // namespace layout
}  // namespace hindsight::storage

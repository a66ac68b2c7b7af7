#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <hindsight/events.hpp>

#include "base/text/timestamp.hpp"
#include "storage/log/position.hpp"
#include "storage/payload/payload.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::storage {

struct PositionRange {
  Position first{};
  Position last{};  // Included.
};

// A time as it is stored: microseconds since 1970, in two's complement.
inline std::uint64_t microseconds_of(WallTime time) {
  return static_cast<std::uint64_t>(time.time_since_epoch().count());
}
inline WallTime wall_time_from(std::uint64_t microseconds) {
  return WallTime(WallTime::duration(static_cast<std::int64_t>(microseconds)));
}

// Who handed a batch over, and when.
struct Receipt {
  std::string sender{};  // Empty unless a key authenticated it.
  WallTime time{};
};

// One entry of the log. It stands for a batch or, if `pruned` is not empty, for the removal of earlier ones.
struct Envelope {
  Position position{};
  Receipt receipt{};
  std::string match{};
  std::string source{};
  Seq first_seq = 0;
  Seq last_seq = 0;
  Hash payload_hash{};
  Form form = Form::as_sent;  // Of the payload that was hashed.
  std::vector<PositionRange> pruned{};

  bool is_batch() const { return pruned.empty(); }
  std::uint64_t events() const { return is_batch() ? last_seq - first_seq + 1 : 0; }
};

// The bytes are the envelope's Merkle leaf. They are a FlatBuffer, unless its batch is packed.
std::string encode_envelope(const Envelope& envelope);
// Throws Damage.
Envelope decode_envelope(std::string_view bytes);

}  // namespace hindsight::storage

#pragma once

#include <cstdint>
#include <string_view>

#include <hindsight/events.hpp>

namespace hindsight::storage {

// The two forms in which a log stores and hashes a batch.
enum class Form : std::uint8_t {
  as_sent,  // The FlatBuffer, byte for byte.
  packed,   // Its events alone, in the one encoding that docs/log-format.md defines.
};

struct SeqRange {
  Seq first = 0;
  Seq last = 0;  // Included.

  std::uint64_t events() const { return last - first + 1; }
  friend bool operator==(SeqRange, SeqRange) = default;
};

// A batch as a log hashes it. Packed bytes do not say whose events they are, or which.
struct Payload {
  Form form = Form::as_sent;
  SeqRange seqs{};
  std::string_view bytes{};

  friend bool operator==(const Payload&, const Payload&) = default;
};

}  // namespace hindsight::storage

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace hindsight::storage {

// FlatBuffers' offsets are relative, so two equal events differ in their bytes, and a compressor finds only
// short matches. This rewrites a batch so that they repeat, which halves both its compressed size and the
// time to compress it. undo() restores any bytes at all. docs/log-format.md defines it.
struct BatchFilter {
  // A run of 32-bit words.
  struct Words {
    std::uint32_t first = 0;
    std::uint32_t words = 0;
  };

  // The batch must have been checked.
  static BatchFilter of(std::string_view batch);

  // Both throw Damage if a run lies outside the bytes.
  void apply(std::span<char> bytes) const;
  void undo(std::span<char> bytes) const;

  Words events;
  Words ticks;
};

// A checked batch, filtered and compressed, with what it takes to undo that.
std::string filter_and_compress(std::string_view batch);
// The batch as it was sent, which lies in `buffer`. Throws Damage.
std::string_view decompress_and_unfilter(std::string_view stored, std::string& buffer);

}  // namespace hindsight::storage

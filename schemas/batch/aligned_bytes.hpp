#pragma once

#include <flatbuffers/flatbuffers.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace hindsight {

// ZeroMQ frames and RocksDB slices may start at any address. FlatBuffers reads in place, and its verifier
// does not notice, so they pass through here first.
class AlignedBytes {
 public:
  // `bytes` themselves if they are aligned, or else a copy that lasts until the next call.
  std::span<const std::uint8_t> of(std::string_view bytes) {
    const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
    if (reinterpret_cast<std::uintptr_t>(data) % alignof(std::uint64_t) == 0) return {data, bytes.size()};
    copy_.assign(data, data + bytes.size());
    return copy_;
  }

  // Null unless the bytes are a well-formed Root.
  template <class Root>
  const Root* verified_root(std::string_view bytes, const char* identifier) {
    if (bytes.size() < kSmallestBuffer || bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE) return nullptr;
    const std::span<const std::uint8_t> aligned = of(bytes);
    flatbuffers::Verifier verifier(aligned.data(), aligned.size());
    return verifier.VerifyBuffer<Root>(identifier) ? flatbuffers::GetRoot<Root>(aligned.data()) : nullptr;
  }

  static constexpr std::size_t kSmallestBuffer = 12;

 private:
  std::vector<std::uint8_t> copy_;
};

// The verifier does not check the alignment of the structs in a vector either.
template <class Value>
Value load_unaligned(const std::uint8_t* at) {
  Value value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

inline std::string_view finished_bytes(const flatbuffers::FlatBufferBuilder& buffer) {
  return {reinterpret_cast<const char*>(buffer.GetBufferPointer()), buffer.GetSize()};
}

}  // namespace hindsight

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// A file of batches, which a publisher writes as its spool or in place of a recorder. It is a run of records,
// each the mark, the batch's size in 4 bytes with the lowest first, and the batch. So two such files joined
// make one.
namespace hindsight::batch_file {

inline constexpr std::string_view kMark("\x89HSB", 4);
inline constexpr std::size_t kHeaderBytes = 8;

inline void append_record(std::string& out, std::string_view batch) {
  out += kMark;
  for (unsigned shift = 0; shift < 32; shift += 8) out += static_cast<char>(batch.size() >> shift);
  out += batch;
}

// The size of the batch whose record `bytes` starts with. Empty if they do not start with a whole header.
inline std::optional<std::size_t> batch_size(std::string_view bytes) {
  if (bytes.size() < kHeaderBytes || !bytes.starts_with(kMark)) return std::nullopt;
  std::size_t size = 0;
  for (std::size_t at = kHeaderBytes; at > kMark.size(); --at)
    size = size << 8U | static_cast<unsigned char>(bytes[at - 1]);
  return size;
}

}  // namespace hindsight::batch_file

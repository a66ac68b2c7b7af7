#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "storage/bytes/damage.hpp"

// Numbers and text in few bytes. A varint is seven bits a byte, the lowest first, and the top bit says that
// another byte follows.
namespace hindsight::storage {

// Turns 0, -1, 1, -2… in two's complement into 0, 1, 2, 3…, and back.
constexpr std::uint64_t zigzag(std::uint64_t value) { return (value << 1U) ^ (0 - (value >> 63U)); }
constexpr std::uint64_t unzigzag(std::uint64_t value) { return (value >> 1U) ^ (0 - (value & 1U)); }

// Gathers bytes. Most of packing is done here, a byte or two at a time, which a string is slow at.
class ByteWriter {
 public:
  void varint(std::uint64_t value) {
    constexpr std::size_t kLongest = 10;
    char* const start = room_for(kLongest);
    char* at = start;
    const std::size_t size = size_;
    for (; value >= 0x80; value >>= 7U) *at++ = static_cast<char>(value | 0x80U);
    *at++ = static_cast<char>(value);
    size_ = size + static_cast<std::size_t>(at - start);
  }

  // Writes how far `value` is from `previous`, modulo 2^64, and makes it the previous one.
  void change(std::uint64_t& previous, std::uint64_t value) {
    varint(zigzag(value - std::exchange(previous, value)));
  }

  // The number's lowest bytes, the lowest first.
  void fixed(std::uint64_t value, std::size_t size) {
    char* at = room_for(size);
    for (size_ += size; size != 0; --size, value >>= 8U) *at++ = static_cast<char>(value);
  }

  // `bytes` must not lie in this writer.
  void append(std::string_view bytes) {
    bytes.copy(room_for(bytes.size()), bytes.size());
    size_ += bytes.size();
  }

  // Its size, and then its bytes.
  void text(std::string_view text) {
    varint(text.size());
    append(text);
  }

  // Valid until the next write.
  std::string_view view() const { return {buffer_.data(), size_}; }
  std::size_t size() const { return size_; }
  // Forgets all after the first `kept` bytes, and keeps the memory.
  void clear(std::size_t kept = 0) { size_ = std::min(size_, kept); }

 private:
  char* room_for(std::size_t size) {
    if (buffer_.size() - size_ < size) grow(size);
    return buffer_.data() + size_;
  }

  [[gnu::cold, gnu::noinline]] void grow(std::size_t more) { buffer_.resize(2 * size_ + more + 64); }

  std::string buffer_;
  std::size_t size_ = 0;
};

// Reads what that wrote, from bytes that must outlive it. It throws Damage rather than pass their end.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(std::string_view bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  std::uint64_t varint() {
    if (at_ != end_ && static_cast<unsigned char>(*at_) < 0x80) return static_cast<unsigned char>(*at_++);
    return long_varint();
  }

  std::uint64_t change(std::uint64_t& previous) { return previous += unzigzag(varint()); }

  std::uint64_t fixed(std::size_t size) {
    std::uint64_t value = 0;
    unsigned shift = 0;
    for (const char byte : take(size))
      value |= std::uint64_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
    return value;
  }

  std::string_view take(std::uint64_t size) {
    if (size > rest().size()) refuse();
    return {std::exchange(at_, at_ + size), size};
  }

  std::string_view text() { return take(varint()); }
  std::string_view rest() const { return {at_, end_}; }
  bool is_done() const { return at_ == end_; }

 private:
  std::uint64_t long_varint() {
    std::uint64_t value = 0;
    const char* at = at_;
    for (unsigned shift = 0; at != end_ && shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(*at++);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte >= 0x80) continue;
      at_ = at;
      return value;
    }
    refuse();
  }

  [[noreturn, gnu::cold, gnu::noinline]] static void refuse() { throw Damage("its bytes end too soon"); }

  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace hindsight::storage

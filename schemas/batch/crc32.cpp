#include "schemas/batch/crc32.hpp"

#include <array>

namespace hindsight {
namespace {

constexpr std::size_t kCrcStride = 8;

// Table n gives the remainder of a byte that n zero bytes follow, so that a step can take several bytes.
constexpr auto kCrcTables = [] {
  constexpr std::uint32_t kPolynomial = 0xEDB88320;
  std::array<std::array<std::uint32_t, 256>, kCrcStride> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1U) ^ ((remainder & 1U) * kPolynomial);
      table[byte] = remainder;
    }
  }
  return tables;
}();

}  // namespace

std::uint32_t crc32(std::string_view bytes) {
  std::uint32_t crc = ~std::uint32_t{0};
  const auto term = [&](std::size_t at, std::uint32_t carried) {
    return kCrcTables[kCrcStride - 1 - at][static_cast<unsigned char>(bytes[at] ^ carried)];
  };
  for (; bytes.size() >= kCrcStride; bytes.remove_prefix(kCrcStride)) {
    crc = term(0, crc) ^ term(1, crc >> 8U) ^ term(2, crc >> 16U) ^ term(3, crc >> 24U) ^ term(4, 0) ^
          term(5, 0) ^ term(6, 0) ^ term(7, 0);
  }
  for (const char byte : bytes) crc = (crc >> 8U) ^ kCrcTables[0][static_cast<unsigned char>(byte ^ crc)];
  return ~crc;
}

}  // namespace hindsight

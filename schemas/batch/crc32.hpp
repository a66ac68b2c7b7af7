#pragma once

#include <cstdint>
#include <string_view>

namespace hindsight {

// The CRC-32 of zlib and PNG. It is written out here because a game links no library that has it.
std::uint32_t crc32(std::string_view bytes);

}  // namespace hindsight

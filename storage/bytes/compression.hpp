#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hindsight::storage {

// One zstd frame.
std::string compress(std::string_view bytes);
// The result lies at the start of `buffer`. Throws Damage if the frame is bad, or claims to hold far more
// than a batch can.
std::span<char> decompress(std::string_view frame, std::string& buffer);

}  // namespace hindsight::storage

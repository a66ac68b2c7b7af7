#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hindsight::storage {

// One zstd frame.
std::string compress(std::string_view bytes);
// The result is the start of `buffer`. Throws Damage, as for far more than a batch can hold.
std::span<char> decompress(std::string_view frame, std::string& buffer);

}  // namespace hindsight::storage

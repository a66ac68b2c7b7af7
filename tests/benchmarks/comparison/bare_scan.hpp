#pragma once

#include <cstdint>
#include <string>

namespace hindsight::comparison {

// The least that any reader of a log must do: decompress each batch, run the FlatBuffers verifier, and read
// every field. It builds no event and checks no value. Returns how many events there were.
std::uint64_t bare_scan(const std::string& log);

}  // namespace hindsight::comparison

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <hindsight/checksum.h>

namespace hindsight {

// A 64-bit checksum as a JSON value, for the input and states of a tick. It allocates nothing. The view lasts
// as long as it does, so a temporary serves for the call that writes the event.
class Checksum {
 public:
  explicit Checksum(std::uint64_t value) { hindsight_checksum(text_.data(), value); }

  operator std::string_view() const { return {text_.data(), text_.size() - 1}; }

 private:
  std::array<char, HINDSIGHT_CHECKSUM_SIZE> text_{};
};

}  // namespace hindsight

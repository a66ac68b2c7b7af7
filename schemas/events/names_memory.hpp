#pragma once

#include <hindsight/name.hpp>

namespace hindsight {

// This is apart from Names so that it is no part of the public interface.
struct NamesMemory {
  // About how many bytes they hold, the texts included.
  static std::size_t of(const Names& names) {
    return names.blocks_.empty() ? 0 : names.block_bytes_ + names.slots_.size() * sizeof(void*);
  }
};

}  // namespace hindsight

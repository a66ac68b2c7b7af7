#pragma once

#include <cstddef>

namespace hindsight::test {

// How often this thread has called operator new, in the program or in a library. Linking this replaces it.
std::size_t allocations_so_far();

}  // namespace hindsight::test

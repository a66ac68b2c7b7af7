#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "services/viewer/catalog.hpp"

namespace hindsight::viewer {

struct Standalone {
  std::string html;
  std::uint64_t events = 0;  // That it holds.
  std::uint64_t events_left_out = 0;
  std::size_t matches = 0;
  std::size_t matches_left_out = 0;
};

// The debugger and its data as one file of under `max_bytes`. If not all fits, it keeps the worst matches,
// and of each what surrounds its findings.
Standalone make_standalone(const Catalog& catalog, std::size_t max_bytes);

}  // namespace hindsight::viewer

#pragma once

#include <cstddef>
#include <vector>

#include <hindsight/events.hpp>

// An event with its lists and text, copied flat. Flattening is a few memcpys, which is all that a game's
// thread can afford. It holds Names as they are, so it means nothing outside this process, but it may be
// moved within it. Flat bytes start at, and fill, a multiple of kFlatAlignment.
namespace hindsight {

inline constexpr std::size_t kFlatAlignment = 8;

struct Stamp {
  Seq seq = 0;
  std::uint64_t frame = 0;
  double time = 0;
};

// Returns the size of the flat event, and writes it to `out` only if it fits there.
std::size_t flatten(const Stamp& stamp, const EventBody& body, std::span<const Extra> extra,
                    std::span<std::byte> out);

inline std::size_t flatten(const Event& event, std::span<std::byte> out) {
  return flatten({event.seq, event.frame, event.time}, event.body, event.extra, out);
}

// Makes `event` a view of `flat` and of `extra`, and returns the flat size.
std::size_t view_flat(const std::byte* flat, Event& event, std::vector<Extra>& extra);

}  // namespace hindsight

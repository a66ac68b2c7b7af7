#pragma once

#include <cstdint>
#include <optional>

#include <hindsight/events.hpp>

namespace hindsight::replay {

// A place in one source: after the last event that is within every bound given. With none, it is the end.
struct Point {
  std::optional<Seq> seq{};
  std::optional<std::uint64_t> frame{};
  std::optional<double> time{};

  bool is_end() const { return !seq && !frame && !time; }

  // For anything with a seq, a frame and a time.
  template <class Stamped>
  bool includes(const Stamped& event) const {
    return (!seq || event.seq <= *seq) && (!frame || event.frame <= *frame) && (!time || event.time <= *time);
  }
};

}  // namespace hindsight::replay

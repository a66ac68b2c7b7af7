#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <hindsight/event_types.hpp>
#include <hindsight/name.hpp>

namespace hindsight {

// An event's number within its source: 1, 2, 3…
using Seq = std::uint64_t;

// A field of a trace that this build does not know. It is kept as it came, and never checked.
struct Extra {
  Name name{};
  std::string_view json{};
  std::uint16_t modifier = 0;  // Which of the event's modifiers had it, from 1; 0 for the event itself.
};

// A view: its lists, text and names belong to whoever handed it out.
struct Event {
  Seq seq = 0;
  std::uint64_t frame = 0;
  double time = 0;  // Seconds on the source's own steady clock.
  EventBody body{};
  std::span<const Extra> extra{};
};

}  // namespace hindsight

#pragma once

#include <cstddef>
#include <span>

#include "replay/match/match.hpp"

namespace hindsight::replay {

// Reads events that are in memory, and that must outlive it.
class SpanCursor final : public EventCursor {
 public:
  explicit SpanCursor(std::span<const Event> events) : events_(events) {}

  const Event* next() override { return next_ < events_.size() ? &events_[next_++] : nullptr; }

 private:
  std::span<const Event> events_;
  std::size_t next_ = 0;
};

}  // namespace hindsight::replay

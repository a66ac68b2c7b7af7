#pragma once

#include <cstdint>
#include <string_view>

#include <hindsight/events.hpp>

namespace hindsight {

// Where one source's events go. It numbers them. One thread at a time may use it.
class EventSink {
 public:
  EventSink() = default;
  EventSink(const EventSink&) = delete;
  EventSink& operator=(const EventSink&) = delete;
  EventSink(EventSink&&) = delete;
  EventSink& operator=(EventSink&&) = delete;
  virtual ~EventSink() = default;

  // May allocate, so call it ahead of the hot path. The name lives as long as the sink.
  virtual Name intern(std::string_view text) = 0;
  // Stamps the events that follow.
  virtual void set_clock(std::uint64_t frame, double seconds) = 0;
  // Copies the event with its lists and text. Its names must come from intern().
  virtual void write(const EventBody& body) = 0;
};

}  // namespace hindsight

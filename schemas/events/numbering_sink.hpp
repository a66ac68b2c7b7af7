#pragma once

#include <hindsight/event_sink.hpp>

namespace hindsight {

// The part of a sink that makes events of bodies: it numbers them from 1, and gives each the latest clock.
class NumberingSink : public EventSink {
 public:
  void set_clock(std::uint64_t frame, double seconds) final {
    event_.frame = frame;
    event_.time = seconds;
  }

  void write(const EventBody& body) final {
    ++event_.seq;
    event_.body = body;
    take(event_);
  }

 private:
  // The event, and all that it views, is valid only during the call.
  virtual void take(const Event& event) = 0;

  Event event_;
};

}  // namespace hindsight

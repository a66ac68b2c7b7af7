#pragma once

#include <utility>

#include <hindsight/event_sink.hpp>

#include "base/error/error.hpp"
#include "schemas/batch/batch_encoder.hpp"

namespace hindsight {

// A sink for tools: it builds batches on the caller's thread and never drops an event. Call seal() after the
// last.
class BatchingSink final : public EventSink {
 public:
  BatchingSink(std::string_view match, std::string_view source, BatchEncoder::Output output,
               std::size_t seal_events = limits::kMaxBatchEvents)
      : encoder_(std::move(output), seal_events) {
    encoder_.start(match, source);
  }

  Name intern(std::string_view text) override { return names_.intern(text); }

  void set_clock(std::uint64_t frame, double seconds) override {
    event_.frame = frame;
    event_.time = seconds;
  }

  void write(const EventBody& body) override {
    ++event_.seq;
    event_.body = body;
    const EventCheck check = encoder_.add(event_);
    if (!check.passed())
      throw Error("cannot record {} #{}: {}", type_name(body), event_.seq, check.problem());
  }

  void seal() { encoder_.seal(); }

 private:
  Names names_;
  BatchEncoder encoder_;
  Event event_;
};

}  // namespace hindsight

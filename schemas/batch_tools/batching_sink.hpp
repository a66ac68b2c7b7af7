#pragma once

#include <utility>

#include "base/error/error.hpp"
#include "schemas/batch/batch_encoder.hpp"
#include "schemas/events/numbering_sink.hpp"

namespace hindsight {

// A sink for tools: it builds batches on the caller's thread and never drops an event. Call seal() after the
// last.
class BatchingSink final : public NumberingSink {
 public:
  BatchingSink(std::string_view match, std::string_view source, BatchEncoder::Output output,
               std::size_t seal_events = limits::kMaxBatchEvents)
      : encoder_(std::move(output), seal_events) {
    encoder_.start(match, source);
  }

  Name intern(std::string_view text) override { return names_.intern(text); }

  void seal() { encoder_.seal(); }

 private:
  void take(const Event& event) override {
    const EventCheck check = encoder_.add(event);
    if (!check.passed())
      throw Error("cannot record {} #{}: {}", type_name(event.body), event.seq, check.problem());
  }

  Names names_;
  BatchEncoder encoder_;
};

}  // namespace hindsight

#pragma once

#include <vector>

#include <hindsight/event_sink.hpp>

#include "schemas/events/event_store.hpp"

namespace hindsight {

// A sink that keeps its events. The sources of one match share `names`, which must outlive them.
class MemorySource final : public EventSink {
 public:
  explicit MemorySource(Names& names) : names_(&names) {}

  Name intern(std::string_view text) override { return names_->intern(text); }

  void set_clock(std::uint64_t frame, double seconds) override {
    frame_ = frame;
    time_ = seconds;
  }

  void write(const EventBody& body) override {
    events_.push_back(store_.keep({.seq = events_.size() + 1, .frame = frame_, .time = time_, .body = body}));
  }

  const std::vector<Event>& events() const { return events_; }

 private:
  Names* names_;
  EventStore store_;
  std::vector<Event> events_;
  std::uint64_t frame_ = 0;
  double time_ = 0;
};

}  // namespace hindsight

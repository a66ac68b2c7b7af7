#pragma once

#include <vector>

#include "schemas/events/event_store.hpp"
#include "schemas/events/numbering_sink.hpp"

namespace hindsight {

// A sink that keeps its events. The sources of one match share `names`, which must outlive them.
class MemorySource final : public NumberingSink {
 public:
  explicit MemorySource(Names& names) : names_(&names) {}

  Name intern(std::string_view text) override { return names_->intern(text); }

  const std::vector<Event>& events() const { return events_; }

 private:
  void take(const Event& event) override { events_.push_back(store_.keep(event)); }

  Names* names_;
  EventStore store_;
  std::vector<Event> events_;
};

}  // namespace hindsight

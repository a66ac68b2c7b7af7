#pragma once

#include <memory>
#include <string>

#include "schemas/trace/trace_parser.hpp"

namespace hindsight {

// An earlier release stored a type or field that it did not know as text. This reads it as what it now is.
class EventUpgrader {
 public:
  // Names go into `names`, which must outlive it.
  explicit EventUpgrader(Names& names) : names_(&names) {}

  // Leaves the event as it is if nothing unknown in it is now known, or if that is not valid. What it puts
  // into the event is valid until the next call.
  void upgrade(Event& event) {
    if (!event.extra.empty() || std::holds_alternative<event::Unknown>(event.body))
      upgrade_unknown_parts(event);
  }

 private:
  void upgrade_unknown_parts(Event& event);

  Names* names_;
  std::unique_ptr<TraceParser> parser_;
  std::string line_;
};

}  // namespace hindsight

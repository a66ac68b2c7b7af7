#pragma once

#include <string>
#include <string_view>

#include <hindsight/events.hpp>

#include "base/json/json_writer.hpp"

namespace hindsight {

// Appends the event as one line of a trace, with its newline. Fields that say nothing are left out.
void append_trace_line(std::string& out, std::string_view match, std::string_view source, const Event& event);

// Writes `type` and the event's own fields into an object that is open.
void write_event_fields(JsonWriter& out, const Event& event);

// Whether two events say the same, whichever tables their names come from.
bool same_event(const Event& left, const Event& right);

}  // namespace hindsight

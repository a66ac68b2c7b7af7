#pragma once

#include <ostream>

#include "schemas/generator/schema_model.hpp"

namespace hindsight::generator {

// hindsight/events.py: a dataclass for each event, whose fields say how they are encoded.
void write_python_events(const SchemaModel& schema, std::ostream& out);

// The limits that the Python publisher must share with the C++ one.
void write_python_limits(const SchemaModel& schema, std::ostream& out);

}  // namespace hindsight::generator

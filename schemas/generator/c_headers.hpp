#pragma once

#include <ostream>

#include "schemas/generator/schema_model.hpp"

namespace hindsight::generator {

// <hindsight/event_types.h>: a C struct for each event, and a function that writes it.
void write_c_event_types(const SchemaModel& schema, std::ostream& out);

// "schemas/c_events.hpp": reads those structs into the C++ ones.
void write_c_event_reader(const SchemaModel& schema, std::ostream& out);

}  // namespace hindsight::generator

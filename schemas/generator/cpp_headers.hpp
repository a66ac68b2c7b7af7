#pragma once

#include <ostream>

#include "schemas/generator/schema_model.hpp"

namespace hindsight::generator {

// <hindsight/event_types.hpp>: a plain struct for each event.
void write_event_types(const SchemaModel& schema, std::ostream& out);

// "schemas/event_schema.hpp": each struct's fields, for code that treats all events alike.
void write_event_schema(const SchemaModel& schema, std::ostream& out);

}  // namespace hindsight::generator

#pragma once

#include "replay/input/files/staging.hpp"
#include "replay/input/files/text_reader.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// Stages every whole record of a publisher's file, and warns once of all that is damaged or cut off. Throws
// NothingToCheck if no record is whole, and Error if a whole one holds no valid batch.
void stage_publisher_file(TextReader& file, Staging& staging, const InputOptions& options);

}  // namespace hindsight::replay

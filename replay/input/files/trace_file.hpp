#pragma once

#include "replay/input/files/staging.hpp"
#include "replay/input/files/text_reader.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// Stages every event of a trace. Throws, naming the file and line, at the first that is bad. What it throws
// is NothingToCheck or UnrelatedFile where one of those fits.
void stage_trace(TextReader& text, Staging& staging, const InputOptions& options);

}  // namespace hindsight::replay

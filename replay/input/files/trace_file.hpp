#pragma once

#include "replay/input/files/staging.hpp"
#include "replay/input/files/text_reader.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// Whether a file that starts like this is meant as a trace, however badly.
bool looks_like_trace(std::string_view start);

// Stages every event of a trace. Throws, naming the file and line, at the first that is bad.
void stage_trace(TextReader& text, Staging& staging, const InputOptions& options);

}  // namespace hindsight::replay

#pragma once

#include "replay/input/input_options.hpp"
#include "replay/input/staging.hpp"
#include "schemas/file.hpp"

namespace hindsight::replay {

// Stages a file as whatever its content shows it to be: a trace, an Unreal log, or a publisher's file of
// batches.
void stage_file(File file, Staging& staging, const InputOptions& options);

}  // namespace hindsight::replay

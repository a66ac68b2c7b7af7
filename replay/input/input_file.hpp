#pragma once

#include "base/os/file.hpp"
#include "replay/input/files/staging.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// Stages a file as whatever its content shows it to be: a trace, an Unreal log, or a publisher's file of
// batches.
void stage_file(File file, Staging& staging, const InputOptions& options);

}  // namespace hindsight::replay

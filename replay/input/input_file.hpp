#pragma once

#include "replay/input/files/staging.hpp"
#include "replay/input/files/unpack.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// Stages a file as whatever its content shows it to be: a trace, an Unreal log, or a publisher's file of
// batches. `was_found` says that it lay in a folder or an archive, and the user did not name it. Throws
// NothingToCheck or UnrelatedFile if it gives no events, and Error if it is damaged.
void stage_file(const UnpackedFile& file, bool was_found, Staging& staging, const InputOptions& options);

}  // namespace hindsight::replay

#pragma once

#include "replay/input/files/staging.hpp"
#include "replay/input/files/text_reader.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// Stages what an Unreal log says about prediction, as a partial client, a partial server or both. Throws if
// it says nothing.
void stage_unreal_log(TextReader& text, Staging& staging, const InputOptions& options);

}  // namespace hindsight::replay

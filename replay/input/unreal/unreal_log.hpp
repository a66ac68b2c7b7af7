#pragma once

#include "replay/input/files/staging.hpp"
#include "replay/input/files/text_reader.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// Stages what an Unreal log says about prediction, as a partial client, a partial server or both. Throws
// NothingToCheck if it says nothing, and UnrelatedFile if the text holds no line of the engine's.
void stage_unreal_log(TextReader& text, std::string_view match, Staging& staging,
                      const InputOptions& options);

}  // namespace hindsight::replay

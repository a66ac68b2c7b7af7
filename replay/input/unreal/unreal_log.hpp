#pragma once

#include <cstdint>

#include "replay/input/files/staging.hpp"
#include "replay/input/files/text_reader.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// Whether a log has a record on each line, or is JSON whose objects need not keep to lines.
enum class LogLayout : std::uint8_t { lines, objects };

// Stages what an Unreal log says about prediction, as a partial client, a partial server or both. Throws
// NothingToCheck if it says nothing, and UnrelatedFile if the text holds no line of the engine's.
void stage_unreal_log(TextReader& text, LogLayout layout, std::string_view match, Staging& staging,
                      const InputOptions& options);

}  // namespace hindsight::replay

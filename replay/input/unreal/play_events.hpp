#pragma once

#include <string_view>

#include "replay/input/files/staging.hpp"
#include "replay/input/unreal/transcript.hpp"

namespace hindsight::replay::unreal {

// Stages a transcript whose lines have their sides and their order, as a partial client, a partial server or
// both. They are named `client` and `server`, with a number added if this file has used the name already or,
// under `joins_other_files`, if any file has.
void stage_plays(const Transcript& transcript, std::string_view match, bool joins_other_files,
                 Staging& staging);

}  // namespace hindsight::replay::unreal

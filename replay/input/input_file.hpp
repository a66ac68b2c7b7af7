#pragma once

#include <string>

#include "replay/input/input_options.hpp"
#include "replay/input/staging.hpp"

namespace hindsight::replay {

// Stages a file, or standard input for "-", as whatever its content shows it to be.
void stage_file(const std::string& path, Staging& staging, const InputOptions& options);

}  // namespace hindsight::replay

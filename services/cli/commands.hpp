#pragma once

#include "services/cli/command.hpp"

// Each is defined in the file named for its verb.
namespace hindsight::cli {

void add_import(Command& program);
void add_simulate(Command& program);

}  // namespace hindsight::cli

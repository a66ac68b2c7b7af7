#pragma once

#include <hindsight/credentials.hpp>

#include "services/cli/flags/command.hpp"

namespace hindsight::cli {

// --server-key and --key.
void add_credential_flags(Command& command, Credentials& credentials);

}  // namespace hindsight::cli

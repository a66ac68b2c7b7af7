#pragma once

#include <hindsight/publisher.hpp>

#include "services/cli/flags/command.hpp"

namespace hindsight::cli {

// --server-key and --key.
void add_credential_flags(Command& command, Credentials& credentials);
// Those, and --ticket.
void add_credential_flags(Command& command, PublisherOptions& publisher);

}  // namespace hindsight::cli

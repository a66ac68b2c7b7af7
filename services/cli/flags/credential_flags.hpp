#pragma once

#include <hindsight/publisher.hpp>

#include "services/cli/flags/command.hpp"

namespace hindsight::cli {

// A public key that was given as itself, or as its file.
std::string key_or_its_file(const std::string& given);

// --server-key and --key.
void add_credential_flags(Command& command, Credentials& credentials);
// Those, and --ticket.
void add_credential_flags(Command& command, PublisherOptions& publisher);

}  // namespace hindsight::cli

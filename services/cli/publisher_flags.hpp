#pragma once

#include <hindsight/publisher.hpp>

#include "services/cli/command.hpp"

namespace hindsight::cli {

// --server-key and --key.
void add_credential_flags(Command& command, Credentials& credentials);

// Throws if the options cannot work. Later problems are printed as warnings.
std::unique_ptr<Publisher> open_publisher(PublisherOptions options);

}  // namespace hindsight::cli

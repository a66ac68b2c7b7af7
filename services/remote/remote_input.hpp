#pragma once

#include <hindsight/credentials.hpp>

#include "replay/input/parts/input_options.hpp"

namespace hindsight::remote {

// The log of the recorder or worker at an address, as it stands now. The far side applies the selection, and
// only the events that are read cross the network. Reading throws Error, rather than give a part of a match,
// if the key may not read all its sources, or some of it is pruned meanwhile.
std::unique_ptr<replay::Input> open_remote_input(const std::string& address, const Credentials& credentials,
                                                 const replay::InputOptions& options);

}  // namespace hindsight::remote

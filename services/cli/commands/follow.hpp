#pragma once

#include <string>

#include "replay/live/live_match.hpp"
#include "replay/print/verify_output.hpp"
#include "services/cli/flags/command.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/io/output.hpp"

namespace hindsight::cli {

// `verify --follow`: prints a log's findings as they become certain, until SIGINT or SIGTERM. It leaves out
// those that are `known`.
Exit follow_log(const InputFlags& input, const replay::LiveOptions& options, bool as_json,
                replay::FailOn fail_on, std::optional<replay::KnownBugs> known, Output& output);

}  // namespace hindsight::cli

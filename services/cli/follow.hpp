#pragma once

#include <string>

#include "replay/print/verify_output.hpp"
#include "services/cli/command.hpp"
#include "services/cli/input_flags.hpp"
#include "services/cli/output.hpp"
#include "services/feed/live_match.hpp"

namespace hindsight::cli {

// `verify --follow`: prints a log's findings as they become certain, until SIGINT or SIGTERM.
Exit follow_log(const InputFlags& input, const feed::LiveOptions& options, bool as_json,
                replay::FailOn fail_on, Output& output);

// --silence, in seconds.
Option add_silence_flag(Command& command, double& seconds);
feed::LiveOptions live_options(replay::VerifyOptions rules, double silence_seconds);

std::string let_go_warning(std::string_view match, std::string_view source, Seq last_checked);

}  // namespace hindsight::cli

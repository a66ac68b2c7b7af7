#pragma once

namespace hindsight::cli {

// From this call on, SIGINT and SIGTERM ask for a clean stop; a second one ends the process at once. Commands
// that do not call it end at the first.
void catch_stop_signals();

bool stop_requested();

}  // namespace hindsight::cli

#pragma once

namespace hindsight::cli {

// From this call on, SIGINT and SIGTERM ask for a clean stop; a second one ends the process at once. Commands
// that do not call it end at the first.
void catch_stop_signals();

// For a service, which by custom is sent SIGHUP to make it read its files again. The allow-list is read twice
// a second in any case, so the signal has only to be survived.
void survive_hangup_signal();

bool stop_requested();

}  // namespace hindsight::cli

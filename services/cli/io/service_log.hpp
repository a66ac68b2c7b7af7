#pragma once

namespace hindsight::cli {

// Sends what a long-running command logs to standard error, with the time on each line.
void start_service_log();

}  // namespace hindsight::cli

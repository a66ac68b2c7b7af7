#pragma once

#include <filesystem>

#include "storage/upkeep/prune_request.hpp"

namespace hindsight::recorder {

// Prunes a log that no service is writing, and removes the findings too. It also finishes what an earlier
// pruning left undone. Throws if the log is in use or cannot be written.
storage::PruneOutcome prune_stopped_log(const std::filesystem::path& log,
                                        const storage::PruneRequest& request);

}  // namespace hindsight::recorder

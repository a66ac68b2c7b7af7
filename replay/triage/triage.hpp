#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replay/triage/differences.hpp"
#include "replay/verify/verify.hpp"

namespace hindsight::replay {

struct Triage {
  // Its findings are empty. It has only what the verdict and the notes need of each source.
  VerifyReport report;
  std::vector<Bug> bugs;  // Worst first. Those of a baseline are left out.
  std::optional<Cohorts> cohorts;
  std::vector<CohortDifference> differences;
};

// Checks every match, and groups the findings into bugs, whose examples are not narrated. With a label to go
// `by`, it also compares that label's values, and throws Error if there are none. It uses the `extra_model`
// of the options itself, and ignores `max_findings`. The result is the same for any number of threads.
Triage triage(const MatchSet& matches, const VerifyOptions& options, const ReportLimits& limits = {},
              const std::optional<std::string>& by = {});

// Tells the stories of the first `most` examples.
void narrate_examples(const MatchSet& matches, Triage& triage, std::size_t most, std::size_t threads);

}  // namespace hindsight::replay

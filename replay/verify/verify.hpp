#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "replay/check/verify_options.hpp"
#include "replay/match/match.hpp"
#include "replay/verify/verify_report.hpp"

namespace hindsight::replay {

// Checks a stored match. The findings are not narrated.
std::vector<SourceSummary> verify_match(const Match& match, const VerifyOptions& options,
                                        std::function<void(Finding)> on_finding);

struct ReportLimits {
  std::size_t max_findings = 1000;  // 0 for all.
  std::size_t threads = 1;          // Each takes a whole match.
};

// Checks every match, and narrates the findings that it keeps. The report is the same for any number of
// threads.
VerifyReport verify(const MatchSet& matches, const VerifyOptions& options, const ReportLimits& limits = {});

}  // namespace hindsight::replay

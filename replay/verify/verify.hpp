#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "replay/check/verify_options.hpp"
#include "replay/match/match.hpp"
#include "replay/verify/verify_report.hpp"

namespace hindsight::replay {

// Checks a stored match. The findings are not narrated.
std::vector<SourceSummary> verify_match(const Match& match, const VerifyOptions& options,
                                        std::function<void(Finding)> on_finding);

// The same, but it counts the findings, and hands out only those that are not `known`.
MatchSummary summarise_match(const Match& match, const VerifyOptions& options,
                             std::optional<KnownBugs>& known, const std::function<void(Finding)>& on_finding);

struct ReportLimits {
  std::size_t max_findings = 1000;     // 0 for all.
  std::size_t threads = 1;             // Each takes a whole match.
  const Baseline* baseline = nullptr;  // Its bugs are left out. It must outlive the report.

  // A tally with nothing in it yet, or none if there is no baseline.
  std::optional<KnownBugs> known_bugs() const {
    return baseline != nullptr ? std::optional(KnownBugs(*baseline)) : std::nullopt;
  }
};

// Checks every match, and narrates the findings that it keeps. The report is the same for any number of
// threads.
VerifyReport verify(const MatchSet& matches, const VerifyOptions& options, const ReportLimits& limits = {});

// Narrates findings that are in the order of comes_before(). `summaries` has one for each of the matches.
void narrate_findings(const MatchSet& matches, std::span<const MatchSummary> summaries,
                      std::span<Finding> findings, std::size_t threads);

}  // namespace hindsight::replay

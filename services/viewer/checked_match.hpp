#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/check/verify_options.hpp"
#include "replay/triage/bugs.hpp"
#include "replay/verify/verify_report.hpp"

namespace hindsight::viewer {

inline constexpr std::size_t kMostBugsListed = 500;

// What the debugger keeps of a match's verification. No finding in it is narrated.
struct Checked {
  replay::MatchSummary summary;
  // The 500 that matter most, and a few of each of the worst bugs. The first is the worst bug's example.
  std::vector<replay::Finding> findings;
  std::vector<replay::Bug> bugs;  // Worst first.
  replay::MatchBugs to_tally;     // The same, as triage adds them to those of other matches.
  std::string problem;            // Why it could not be checked.
};

Checked check_match(const replay::Match& match, const replay::VerifyOptions& rules);

// Checks the match again, for a finding that was not kept.
std::optional<replay::Finding> search_for_finding(const replay::Match& match,
                                                  const replay::VerifyOptions& rules, std::string_view id);

}  // namespace hindsight::viewer

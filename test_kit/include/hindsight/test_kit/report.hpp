#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <hindsight/events.hpp>

namespace hindsight::test_kit {

struct Finding {
  std::string rule{};       // One of docs/rules.md, or "invariant".
  std::string invariant{};  // Its name, for that rule.
  std::string source{};
  Seq seq = 0;
  std::string actor{};  // Empty if it concerns none.
  std::string text{};   // For people, as `hindsight verify` prints it.
};

// The outcome of one match or many: ASSERT_TRUE(report) << report;
struct [[nodiscard]] Report {
  // These are over all the matches.
  std::uint64_t matches = 0;
  std::uint64_t events = 0;
  std::uint64_t confirmed = 0;
  std::uint64_t rejected = 0;
  std::map<std::string, std::uint64_t> warnings{};  // Those that did not fail it, by rule.
  std::set<std::string> notes{};                    // What went unchecked, and was allowed to.

  // The rest is of the match that failed, and empty if none did.
  std::optional<std::uint64_t> seed{};
  std::vector<Finding> findings{};  // Errors before warnings, and then by frame.
  // All else that failed it, as sentences: a skipped check, a dropped packet, a match that never settled.
  std::vector<std::string> problems{};
  std::string trace{};         // The whole match.
  std::string shrunk_trace{};  // A few events that still show the first finding.

  // Whether there was a match, and none failed.
  explicit operator bool() const { return matches != 0 && findings.empty() && problems.empty(); }
};

std::ostream& operator<<(std::ostream& out, const Report& report);

// Calls `play` with the seeds from 1 to `count`, stops at the first that fails or throws, and sums the
// reports. In the environment, HINDSIGHT_SEED names one seed to play instead, and HINDSIGHT_TRACE a file for
// the whole trace of a failure.
Report play_seeds(std::uint64_t count, const std::function<Report(std::uint64_t seed)>& play);

}  // namespace hindsight::test_kit

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/check/finding.hpp"
#include "replay/verify/known_bugs.hpp"
#include "replay/verify/match_verifier.hpp"

namespace hindsight::replay {

// From best to worst.
enum class Verdict : std::uint8_t { clean, incomplete, violations };

std::string_view to_string(Verdict verdict);

// Counts every finding, and keeps at most `limit`: errors before warnings, then the earliest. Which it keeps
// does not depend on the order in which they come.
class FindingTally {
 public:
  // A limit of 0 keeps all.
  explicit FindingTally(std::size_t limit) : limit_(limit) {}

  void add(Finding finding);
  void add(FindingTally other);
  // In the order of comes_before().
  std::vector<Finding> take();

  std::uint64_t errors() const { return errors_; }
  std::uint64_t warnings() const { return warnings_; }
  const std::map<std::string_view, std::uint64_t>& by_rule() const { return by_rule_; }

 private:
  void keep(Finding&& finding);
  void trim();

  std::size_t limit_;
  std::vector<Finding> kept_;
  bool trimmed_ = false;  // Then the last of the first `limit_` is the one to beat.
  std::uint64_t errors_ = 0;
  std::uint64_t warnings_ = 0;
  std::map<std::string_view, std::uint64_t> by_rule_;
};

// Those that cannot run in a match that has only one side.
std::vector<const RuleInfo*> comparing_rules();

struct MatchSummary {
  std::string name;
  std::vector<SourceSummary> sources;
  std::uint64_t errors = 0;
  std::uint64_t warnings = 0;
  std::uint64_t known = 0;  // Findings that a baseline left out. They count as neither of those.

  // Frees what a report on many matches has no use for.
  void forget_labels() {
    for (SourceSummary& source : sources) source.labels = Labels();
  }
  Verdict verdict() const;
  // The side that has no source, if the other has one. The rules that compare the two did not run.
  std::optional<Role> absent_side() const;
};

struct VerifyReport {
  std::vector<MatchSummary> matches;                 // By name.
  std::vector<Finding> findings;                     // At most the limit.
  std::map<std::string_view, std::uint64_t> counts;  // By rule, omitted ones included.
  std::vector<const RuleInfo*> disabled;
  std::optional<KnownBugs> known;  // If there was a baseline.

  Verdict verdict() const;
  std::uint64_t errors() const { return sum(&MatchSummary::errors); }
  std::uint64_t warnings() const { return sum(&MatchSummary::warnings); }
  std::uint64_t omitted() const { return errors() + warnings() - findings.size(); }
  std::uint64_t events() const { return sum(&SourceSummary::events); }
  std::uint64_t confirmed() const { return sum(&SourceSummary::confirmed); }
  std::uint64_t rejected() const { return sum(&SourceSummary::rejected); }
  std::uint64_t steps() const { return sum(&SourceSummary::steps); }

 private:
  std::uint64_t sum(std::uint64_t MatchSummary::* count) const;
  std::uint64_t sum(std::uint64_t SourceSummary::* count) const;
};

}  // namespace hindsight::replay

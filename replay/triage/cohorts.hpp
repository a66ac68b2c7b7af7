#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "replay/triage/bugs.hpp"
#include "replay/triage/verdict_counter.hpp"

namespace hindsight::replay {

// The verdicts on one ability, or on all, over many matches.
struct VerdictFigures {
  ShareByMatch rejected;
  Latencies to_verdict;
  Measurements log_medians;  // The logarithm of each match's median time to verdict.

  void add(const VerdictFigures& other);
  VerdictFigures without(const VerdictFigures& part) const;
};

// What was played under one value of a label.
struct Cohort {
  struct BugCounts {
    std::uint64_t count = 0;
    std::uint64_t matches = 0;
    std::uint64_t matches_not_fully_checked = 0;  // Of those, the ones in which its rule was partly off.
  };

  std::string value{};  // Empty for what has no such label.
  std::uint64_t matches = 0;
  std::optional<WallTime> began{};
  std::map<const RuleInfo*, std::uint64_t> matches_not_fully_checked{};
  std::map<Fingerprint, BugCounts> bugs{};
  std::map<std::string, VerdictFigures> abilities{};  // Under "" are all of them together.

  // The matches that show the bug, of those that could have. A rule that was off proves nothing.
  Share matches_with(const Bug& bug) const;
};

struct Cohorts {
  std::string label;
  // They come one after another, as builds do. Otherwise they stand side by side, as regions do.
  bool is_succession = false;
  std::vector<Cohort> all{};  // In order, with any that has no value last.
};

// Sorts matches by the values of one label. A match counts under the value of each of its clients.
class CohortTally {
 public:
  explicit CohortTally(std::string label) : label_(std::move(label)) {}

  void add(const Match& match, const MatchSummary& summary, const MatchBugs& found,
           const MatchRequests& requests);
  // Throws Error, with the labels that there are, if no source has this one.
  Cohorts take();

 private:
  std::string label_;
  std::map<std::string, Cohort, std::less<>> cohorts_;
  std::set<std::string> other_labels_;
};

}  // namespace hindsight::replay

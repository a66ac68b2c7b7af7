#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "replay/match/match.hpp"
#include "replay/triage/match_labels.hpp"

namespace hindsight::replay {

// Where and when a bug showed.
struct Sighting {
  // If its source has no wall_time, this is when a log stored the source's first batch, or none.
  std::optional<WallTime> time{};
  std::string match{};
  std::string source{};
  Labels labels{};
};

// What varies among a bug's findings: the details that are no part of its fingerprint, and the fields in
// which states differ. Of each it keeps the first few values by name.
class Variety {
 public:
  static constexpr std::size_t kKept = 6;

  void add(std::string_view name, const std::string& text);
  void add(const Variety& other);
  const std::map<std::string_view, std::set<std::string>>& values() const { return values_; }

 private:
  std::map<std::string_view, std::set<std::string>> values_;
};

// All the findings that have one fingerprint.
struct Bug {
  Fingerprint fingerprint{};
  std::uint64_t count = 0;
  std::uint64_t repeats = 0;  // The later ticks that are folded into those findings.
  std::uint64_t matches = 0;
  std::uint64_t players = 0;
  Sighting first{};
  Sighting last{};
  Variety variety{};
  // The easiest to study: the earliest in the shortest match that is whole and has both sides. It is an error
  // if any is.
  Finding example{};
};

// One match's findings, by bug. Its memory follows the bugs and the sources, and not the findings.
class MatchBugs {
 public:
  // The findings of one source, about one owner's keys. Times are as Finding::seconds.
  struct Occurrences {
    std::uint64_t count = 0;
    double first = 0;
    double last = 0;
  };
  // The findings of one bug.
  struct Findings {
    Finding example;
    Variety variety;
    std::uint64_t repeats = 0;
    std::map<std::pair<std::string, std::string>, Occurrences> occurrences;  // By source and owner.
  };

  void add(Finding finding);
  const std::map<Fingerprint, Findings>& by_bug() const { return by_bug_; }

 private:
  std::map<Fingerprint, Findings> by_bug_;
};

// The start_time() of one of the sources in the summary of `match`. None if it was pruned.
std::optional<WallTime> start_of(const Match& match, const SourceSummary& source);

// The bugs of many matches. The result does not depend on the order in which they are added.
class BugTally {
 public:
  // Takes one match, once. `summary` and `found` must come from its verification.
  void add(const Match& match, const MatchSummary& summary, const MatchBugs& found);
  // Worst first: errors, then those in most matches, then the most frequent.
  std::vector<Bug> take();

 private:
  // The least is the best.
  using ExampleRank = std::tuple<Severity, bool, std::uint64_t, std::string>;
  struct TalliedBug {
    Bug bug;
    ExampleRank rank;
    std::set<std::string, std::less<>> players;
  };

  std::map<Fingerprint, TalliedBug> bugs_;
};

}  // namespace hindsight::replay

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "replay/keys/model/source_model.hpp"
#include "replay/match/match.hpp"
#include "replay/summary/histogram.hpp"
#include "replay/summary/tick_counts.hpp"

namespace hindsight::replay {

// Durations, counted to a tenth of a millisecond so that there can be any number of them.
class Latencies {
 public:
  void add(double seconds);
  void add(const Latencies& other) { tenths_.add(other.tenths_); }
  // `part` must have been added.
  Latencies without(const Latencies& part) const;
  std::uint64_t count() const { return tenths_.count(); }
  // The least duration that `percent` of them are within. There must be some.
  double percentile_ms(unsigned percent) const { return tenths_.percentile(percent) / 10; }

 private:
  Histogram<double> tenths_;
};

// The verdicts on one ability: the servers' where a match has them, or else those that its clients received.
// Where only the clients show both kinds of verdict, the counts are theirs.
struct AbilityCounts {
  std::uint64_t confirmed = 0;
  std::uint64_t rejected = 0;
  std::map<std::string, std::uint64_t> reasons;  // Only a server knows these.

  // Some of these come from a source that shows only one kind of verdict, such as a log of refusals.
  bool is_one_sided = false;

  void add(const AbilityCounts& other);
  // None if one of the two counts cannot be seen.
  std::optional<double> rejection_rate() const {
    if (is_one_sided) return std::nullopt;
    return static_cast<double>(rejected) / static_cast<double>(confirmed + rejected);
  }
};

struct SourceCounts {
  std::string name;
  SourceStatus status;
  std::uint64_t events = 0;
  double seconds = 0;
  std::string wall_time;
  std::map<std::string, std::string> labels;
};

struct MatchCounts {
  std::string name;
  std::vector<SourceCounts> sources;
};

struct Statistics {
  std::vector<MatchCounts> matches;
  std::uint64_t events = 0;
  std::map<std::string, std::uint64_t> types;
  std::map<std::string, AbilityCounts> abilities;  // Under "" where a rejection named none.
  Latencies to_verdict;                            // From the request, on the client's clock.
  Latencies to_catch_up;                           // From the key's issue.
  TickCounts ticks;
};

// Reads every event of every match. It checks no rule.
Statistics gather_statistics(const MatchSet& matches);

}  // namespace hindsight::replay

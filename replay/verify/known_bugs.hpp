#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "replay/check/finding.hpp"

namespace hindsight::replay {

// The bugs that a team has accepted.
using Baseline = std::set<Fingerprint>;

// Counts the findings that a baseline leaves out. The baseline must outlive it.
class KnownBugs {
 public:
  explicit KnownBugs(const Baseline& baseline) : baseline_(&baseline) {}

  // Returns false, and counts nothing, if the finding is of a new bug.
  bool count(const Finding& finding);
  void add(const KnownBugs& other);

  std::uint64_t findings() const { return findings_; }
  std::uint64_t bugs() const { return seen_.size(); }
  // Those of the baseline that had no finding.
  std::vector<Fingerprint> unseen() const;

 private:
  const Baseline* baseline_;
  std::set<Fingerprint> seen_;
  std::uint64_t findings_ = 0;
};

}  // namespace hindsight::replay

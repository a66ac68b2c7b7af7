#pragma once

#include <span>
#include <string>
#include <vector>

#include "replay/triage/cohorts.hpp"

namespace hindsight::replay {

// Something in which one cohort stands out by more than chance. docs/triage.md states the tests.
struct CohortDifference {
  enum class Kind : std::uint8_t {
    is_new,       // The bug is in no earlier cohort.
    is_gone,      // It is in neither this cohort nor any later one.
    more_common,  // It is in more of this cohort's matches than of the others'.
    rejection_rate,
    time_to_verdict,
  };

  Kind kind{};
  std::size_t cohort = 0;  // A place in Cohorts::all.
  std::size_t bug = 0;     // A place among the bugs, for the first three kinds.
  std::string ability{};   // For the other two. Empty for all abilities together.
  // Matches that show the bug, or verdicts that were rejections: here, and in what it was compared with.
  Share own{};
  Share other{};
  // Median times to verdict.
  double own_ms = 0;
  double other_ms = 0;
  double p_value = 1;  // Before the correction for many comparisons.

  bool is_of_a_bug() const { return kind <= Kind::more_common; }
  // Whether it says that the bug at that place is new in its cohort, or gone from it.
  bool is_new_or_gone(std::size_t place) const { return kind <= Kind::is_gone && bug == place; }
};

// Those of bugs first, in the order of `bugs`. An ability is compared with the cohort before it in a
// succession, and otherwise with all the others together.
std::vector<CohortDifference> find_differences(const Cohorts& cohorts, std::span<const Bug> bugs);

}  // namespace hindsight::replay

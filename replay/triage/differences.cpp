#include "replay/triage/differences.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hindsight::replay {
namespace {

// Bugs and abilities each get half of a 5% chance that a report marks anything wrongly.
constexpr double kChanceForEachFamily = 0.025;

// With enough matches any difference is more than chance, so it must also be large enough to act on.
bool is_far_above(Share higher, Share lower) {
  return higher.rate() >= 1.5 * lower.rate() && higher.rate() - lower.rate() >= 0.01;
}
bool is_far_above(double higher_ms, double lower_ms) {
  return higher_ms >= 1.2 * lower_ms && higher_ms - lower_ms >= 5;
}

// Bonferroni's correction: the chance is shared among all the one-sided comparisons that could have been
// made.
void drop_unsupported(std::vector<CohortDifference>& candidates, std::size_t comparisons) {
  std::erase_if(candidates, [&](const CohortDifference& each) {
    return each.p_value * static_cast<double>(comparisons) > kChanceForEachFamily;
  });
}

void add_new_and_gone(std::span<const Share> shares, std::size_t bug, std::vector<CohortDifference>& found) {
  const auto shows = [](Share share) { return share.count != 0; };
  const auto first = std::ranges::find_if(shares, shows);
  if (first == shares.end()) return;
  const auto end = std::find_if(shares.rbegin(), shares.rend(), shows).base();
  const Share during = std::accumulate(first, end, Share());
  const Share before = std::accumulate(shares.begin(), first, Share());
  const Share after = std::accumulate(end, shares.end(), Share());
  found.push_back({.kind = CohortDifference::Kind::is_new,
                   .cohort = static_cast<std::size_t>(first - shares.begin()),
                   .bug = bug,
                   .own = during,
                   .other = before,
                   .p_value = chance_of_excess(during, before)});
  found.push_back({.kind = CohortDifference::Kind::is_gone,
                   .cohort = static_cast<std::size_t>(end - shares.begin()),
                   .bug = bug,
                   .own = after,
                   .other = during,
                   .p_value = chance_of_excess(during, after)});
}

std::vector<CohortDifference> compare_bugs(std::span<const Cohort> cohorts, bool is_succession,
                                           std::span<const Bug> bugs) {
  const std::size_t comparisons = bugs.size() * (is_succession ? 3 * (cohorts.size() - 1) : cohorts.size());
  std::vector<CohortDifference> all;
  for (std::size_t bug = 0; bug < bugs.size(); ++bug) {
    std::vector<Share> shares;
    shares.reserve(cohorts.size());
    for (const Cohort& cohort : cohorts) shares.push_back(cohort.matches_with(bugs[bug]));
    const Share total = std::accumulate(shares.begin(), shares.end(), Share());
    std::vector<CohortDifference> found;
    if (is_succession) add_new_and_gone(shares, bug, found);
    for (std::size_t place = is_succession ? 1 : 0; place < shares.size(); ++place) {
      const Share other = is_succession ? shares[place - 1] : total - shares[place];
      // That a bug is new already says that it is more common.
      const bool is_first = is_succession && !found.empty() && found.front().cohort == place;
      if (is_first || !is_far_above(shares[place], other)) continue;
      found.push_back({.kind = CohortDifference::Kind::more_common,
                       .cohort = place,
                       .bug = bug,
                       .own = shares[place],
                       .other = other,
                       .p_value = chance_of_excess(shares[place], other)});
    }
    drop_unsupported(found, comparisons);
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

// Gathers the differences in verdicts that are large enough, and counts the comparisons.
struct VerdictComparisons {
  bool only_excess = false;
  std::size_t count = 0;
  std::vector<CohortDifference> found{};

  void compare(CohortDifference difference, const VerdictFigures& own, const VerdictFigures& other) {
    difference.own = own.rejected.total();
    difference.other = other.rejected.total();
    const auto add = [&](CohortDifference::Kind kind, double p_value) {
      difference.kind = kind;
      difference.p_value = p_value;
      found.push_back(difference);
    };
    if (difference.own.of != 0 && difference.other.of != 0) {
      constexpr auto kKind = CohortDifference::Kind::rejection_rate;
      count += only_excess ? 1 : 2;
      if (is_far_above(difference.own, difference.other))
        add(kKind, chance_of_excess(own.rejected, other.rejected));
      if (!only_excess && is_far_above(difference.other, difference.own))
        add(kKind, chance_of_excess(other.rejected, own.rejected));
    }
    if (own.to_verdict.count() != 0 && other.to_verdict.count() != 0) {
      constexpr auto kKind = CohortDifference::Kind::time_to_verdict;
      count += 2;
      difference.own_ms = own.to_verdict.percentile_ms(50);
      difference.other_ms = other.to_verdict.percentile_ms(50);
      if (is_far_above(difference.own_ms, difference.other_ms))
        add(kKind, chance_of_excess(own.log_medians, other.log_medians));
      if (is_far_above(difference.other_ms, difference.own_ms))
        add(kKind, chance_of_excess(other.log_medians, own.log_medians));
    }
  }
};

std::vector<CohortDifference> compare_verdicts(std::span<const Cohort> cohorts, bool is_succession,
                                               bool only_excess) {
  std::map<std::string, VerdictFigures> totals;
  for (const Cohort& cohort : cohorts) {
    for (const auto& [ability, figures] : cohort.abilities) totals[ability].add(figures);
  }
  VerdictComparisons comparisons{only_excess};
  for (std::size_t place = is_succession ? 1 : 0; place < cohorts.size(); ++place) {
    for (const auto& [ability, own] : cohorts[place].abilities) {
      const CohortDifference where{.cohort = place, .ability = ability};
      if (!is_succession) {
        comparisons.compare(where, own, totals.at(ability).without(own));
      } else if (const VerdictFigures* before = find_in(cohorts[place - 1].abilities, ability)) {
        comparisons.compare(where, own, *before);
      }
    }
  }
  drop_unsupported(comparisons.found, comparisons.count);
  return std::move(comparisons.found);
}

}  // namespace

std::vector<CohortDifference> find_differences(const Cohorts& cohorts, std::span<const Bug> bugs) {
  const auto labelled =
      std::span(cohorts.all).first(cohorts.all.size() - (cohorts.all.back().value.empty() ? 1 : 0));
  if (labelled.size() < 2) return {};
  std::vector<CohortDifference> all = compare_bugs(labelled, cohorts.is_succession, bugs);
  std::ranges::move(compare_verdicts(labelled, cohorts.is_succession, cohorts.label == kPlayerLabel),
                    std::back_inserter(all));
  return all;
}

}  // namespace hindsight::replay

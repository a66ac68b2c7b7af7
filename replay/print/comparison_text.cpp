#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/print/triage_output.hpp"

namespace hindsight::replay {
namespace {

using DifferenceKind = CohortDifference::Kind;

// A table has room for this many values of a label.
constexpr std::size_t kMostCohortColumns = 6;

std::string share_text(Share share) {
  return fmt::format("{} of {}", grouped(share.count), grouped(share.of));
}
std::string rate_text(Share share) {
  return fmt::format("{:.1f}% of {}", share.rate() * 100, grouped(share.of));
}

// A table with a column for each of the last few cohorts. A cell ends with a star if it stands out.
class CohortTable {
 public:
  CohortTable(const Triage& triage, std::string title)
      : triage_(&triage),
        first_(triage.cohorts->all.size() - std::min(kMostCohortColumns, triage.cohorts->all.size())),
        table_("l" + std::string(triage.cohorts->all.size() - first_, 'l')) {
    add(std::move(title),
        [](const Cohort& cohort, std::size_t) { return cohort.value.empty() ? "(none)" : cohort.value; });
  }

  template <class Cell>
  void add(std::string title, Cell cell) {
    std::vector<std::string> cells{std::move(title)};
    const std::vector<Cohort>& all = triage_->cohorts->all;
    for (std::size_t place = first_; place < all.size(); ++place) cells.push_back(cell(all[place], place));
    table_.add(std::move(cells));
  }

  template <class Fits>
  std::string_view star(std::size_t place, Fits fits) const {
    const auto is_here = [&](const CohortDifference& each) { return each.cohort == place && fits(each); };
    return std::ranges::any_of(triage_->differences, is_here) ? "*" : "";
  }

  std::string text() const { return table_.text(""); }

 private:
  const Triage* triage_;
  std::size_t first_;
  TextTable table_;
};

void add_bug_rows(CohortTable& table, const Triage& triage) {
  table.add("matches", [](const Cohort& cohort, std::size_t) { return grouped(cohort.matches); });
  for (std::size_t bug = 0; bug < triage.bugs.size(); ++bug) {
    table.add("  " + triage.bugs[bug].example.bug_name(), [&](const Cohort& cohort, std::size_t place) {
      const Share share = cohort.matches_with(triage.bugs[bug]);
      const auto is_its = [&](const CohortDifference& each) { return each.is_of_a_bug() && each.bug == bug; };
      if (share.of == 0) return std::string("not checked");
      return fmt::format("{}{}",
                         share.of == cohort.matches ? grouped(share.count) : share_text(share) + " checked",
                         table.star(place, is_its));
    });
  }
}

void add_ability_rows(CohortTable& table, const Cohorts& cohorts) {
  std::set<std::string> abilities;
  for (const Cohort& cohort : cohorts.all) {
    for (const auto& [ability, figures] : cohort.abilities) abilities.insert(ability);
  }
  for (const std::string& ability : abilities) {
    const std::string_view heading =
        cohorts.label == kPlayerLabel ? "rejected" : "rejected, and median time to verdict";
    table.add(ability.empty() ? std::string(heading) : "  " + ability,
              [&](const Cohort& cohort, std::size_t place) {
                const VerdictFigures* figures = find_in(cohort.abilities, ability);
                if (figures == nullptr) return std::string("-");
                const auto star = [&](DifferenceKind kind) {
                  return table.star(place, [&](const CohortDifference& each) {
                    return each.kind == kind && each.ability == ability;
                  });
                };
                const Share rejected = figures->rejected.total();
                std::string cell =
                    rejected.of == 0 ? "-" : rate_text(rejected).append(star(DifferenceKind::rejection_rate));
                if (figures->to_verdict.count() != 0)
                  cell += fmt::format(", {:.0f} ms{}", figures->to_verdict.percentile_ms(50),
                                      star(DifferenceKind::time_to_verdict));
                return cell;
              });
  }
}

std::string difference_text(const Triage& triage, const CohortDifference& difference) {
  const Cohorts& cohorts = *triage.cohorts;
  std::string others =
      cohorts.is_succession ? "in " + cohorts.all[difference.cohort - 1].value : "for the others";
  if (difference.is_of_a_bug()) {
    if (difference.kind != DifferenceKind::more_common) others = "before";
    return fmt::format("{} is {}: {} matches, against {} {}", triage.bugs[difference.bug].example.bug_name(),
                       standing_text(cohorts, difference), share_text(difference.own),
                       share_text(difference.other), others);
  }
  const std::string where = fmt::format("{} {}", cohorts.label, cohorts.all[difference.cohort].value);
  const std::string what = difference.ability.empty() ? "all abilities" : difference.ability;
  if (difference.kind == DifferenceKind::rejection_rate) {
    return fmt::format("{} is refused {} for {}: {}, against {} {}", where,
                       difference.own.rate() > difference.other.rate() ? "more" : "less", what,
                       rate_text(difference.own), rate_text(difference.other), others);
  }
  return fmt::format("{} is answered {} for {}: {:.0f} ms, against {:.0f} ms {}", where,
                     difference.own_ms > difference.other_ms ? "later" : "sooner", what, difference.own_ms,
                     difference.other_ms, others);
}

// Where all abilities together differ, a line for each that differs in the same way would only repeat it.
bool is_implied(const Triage& triage, const CohortDifference& difference) {
  const auto rises = [](const CohortDifference& each) {
    return each.kind == DifferenceKind::rejection_rate ? each.own.rate() > each.other.rate()
                                                       : each.own_ms > each.other_ms;
  };
  std::size_t alike = 0;
  bool has_all = false;
  for (const CohortDifference& each : triage.differences) {
    if (each.kind != difference.kind || each.cohort != difference.cohort || rises(each) != rises(difference))
      continue;
    has_all |= each.ability.empty();
    ++alike;
  }
  constexpr std::size_t kFew = 3;
  return !difference.ability.empty() && has_all && alike > kFew;
}

std::string differences_text(const Triage& triage) {
  constexpr std::size_t kListed = 30;
  if (triage.differences.empty()) return "no difference is both large and more than chance\n";
  std::string text;
  std::size_t listed = 0;
  for (const CohortDifference& difference : triage.differences) {
    if (is_implied(triage, difference)) continue;
    if (listed++ == kListed) return text + "* --format json lists more differences\n";
    text += "* " + printable(difference_text(triage, difference)) + "\n";
  }
  return text;
}

}  // namespace

std::string standing_text(const Cohorts& cohorts, const CohortDifference& difference) {
  std::string_view how = difference.other.count == 0 && !cohorts.is_succession ? "only" : "more common";
  if (difference.kind == DifferenceKind::is_new) how = "new";
  if (difference.kind == DifferenceKind::is_gone) how = "gone";
  return fmt::format("{} {} {} {}", how, cohorts.label == kPlayerLabel ? "for" : "in", cohorts.label,
                     cohorts.all[difference.cohort].value);
}

std::string comparison_text(const Triage& triage) {
  const Cohorts& cohorts = *triage.cohorts;
  const bool fits = cohorts.all.size() <= kMostCohortColumns;
  std::string text;
  if (!fits) {
    text = fmt::format("{} has {} values, and --format json gives the counts of each\n",
                       printable(cohorts.label), grouped(cohorts.all.size()));
  }
  if (fits || cohorts.is_succession) {
    CohortTable table(triage, cohorts.label);
    add_bug_rows(table, triage);
    add_ability_rows(table, cohorts);
    text += table.text();
  }
  return text + differences_text(triage);
}

}  // namespace hindsight::replay

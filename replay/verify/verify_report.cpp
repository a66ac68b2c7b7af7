#include "replay/verify/verify_report.hpp"

#include <algorithm>
#include <utility>

namespace hindsight::replay {

std::string_view to_string(Verdict verdict) {
  if (verdict == Verdict::clean) return "clean";
  return verdict == Verdict::incomplete ? "incomplete" : "violations";
}

void FindingTally::add(Finding finding) {
  ++(finding.severity == Severity::error ? errors_ : warnings_);
  ++by_rule_[finding.rule->name];
  keep(std::move(finding));
}

void FindingTally::add(FindingTally other) {
  errors_ += other.errors_;
  warnings_ += other.warnings_;
  for (const auto& [rule, count] : other.by_rule_) by_rule_[rule] += count;
  for (Finding& finding : other.kept_) keep(std::move(finding));
}

void FindingTally::keep(Finding&& finding) {
  if (trimmed_ && !matters_more(finding, kept_[limit_ - 1])) return;
  kept_.push_back(std::move(finding));
  if (kept_.size() / 2 >= limit_) trim();
}

void FindingTally::trim() {
  if (limit_ == 0 || kept_.size() <= limit_) return;
  const auto end = kept_.begin() + static_cast<std::ptrdiff_t>(limit_);
  std::nth_element(kept_.begin(), end - 1, kept_.end(), matters_more);
  trimmed_ = true;
  kept_.erase(end, kept_.end());
}

std::vector<Finding> FindingTally::take() {
  trim();
  trimmed_ = false;
  std::sort(kept_.begin(), kept_.end(), comes_before);
  return std::exchange(kept_, {});
}

std::vector<const RuleInfo*> comparing_rules() {
  std::vector<const RuleInfo*> comparing;
  for (const RuleInfo* rule : all_rules()) {
    if (rule->needs == Needs::both_sides) comparing.push_back(rule);
  }
  return comparing;
}

Verdict MatchSummary::verdict() const {
  if (errors != 0) return Verdict::violations;
  const auto whole = [](const SourceSummary& source) { return source.shortfall.empty(); };
  return !sources.empty() && std::all_of(sources.begin(), sources.end(), whole) ? Verdict::clean
                                                                                : Verdict::incomplete;
}

std::optional<Role> MatchSummary::absent_side() const {
  const auto has = [&](Role role) {
    return std::any_of(sources.begin(), sources.end(),
                       [&](const auto& source) { return source.role == role; });
  };
  // Peers have no server, and the rules on ticks say for themselves what they could not compare.
  if (has(Role::client) == has(Role::server) || std::ranges::all_of(sources, &SourceSummary::has_only_ticks))
    return std::nullopt;
  return has(Role::client) ? Role::server : Role::client;
}

Verdict VerifyReport::verdict() const {
  Verdict worst = matches.empty() ? Verdict::incomplete : Verdict::clean;
  for (const MatchSummary& match : matches) worst = std::max(worst, match.verdict());
  return worst;
}

std::uint64_t VerifyReport::sum(std::uint64_t MatchSummary::* count) const {
  std::uint64_t total = 0;
  for (const MatchSummary& match : matches) total += match.*count;
  return total;
}

std::uint64_t VerifyReport::sum(std::uint64_t SourceSummary::* count) const {
  std::uint64_t total = 0;
  for (const MatchSummary& match : matches) {
    for (const SourceSummary& source : match.sources) total += source.*count;
  }
  return total;
}

}  // namespace hindsight::replay

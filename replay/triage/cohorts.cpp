#include "replay/triage/cohorts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error/error.hpp"
#include "base/terminal/first_few.hpp"
#include "base/text/keyword.hpp"
#include "base/text/natural_order.hpp"

namespace hindsight::replay {
namespace {

std::set<const RuleInfo*> rules_not_fully_checked(const MatchSummary& match) {
  std::set<const RuleInfo*> rules;
  if (match.absent_side()) std::ranges::copy(comparing_rules(), std::inserter(rules, rules.end()));
  for (const SourceSummary& source : match.sources) {
    for (const Skipped& skipped : source.skipped) {
      if (skipped.count == 0) rules.insert(skipped.rules.begin(), skipped.rules.end());
    }
  }
  return rules;
}

// One match's part in one cohort.
struct Part {
  struct Verdicts {
    Share rejected;
    Latencies to_verdict;
  };

  std::map<Fingerprint, std::uint64_t> findings;
  std::map<std::string_view, Verdicts> abilities;
};

// Splits one match by the values that its clients have. Its arguments must outlive it.
class MatchParts {
 public:
  MatchParts(const MatchSummary& summary, std::string_view label) : labels_(summary), label_(label) {
    for (const SourceSummary& source : summary.sources) {
      if (source.role != Role::server && !source.is_pruned) part_of(source.name);
    }
  }

  // A server sees requests that a client does not own up to, so its verdicts count where there are any.
  void add(const MatchRequests& requests) {
    const bool has_servers =
        std::ranges::any_of(requests, [](auto& each) { return each.second.refused.of != 0; });
    for (const auto& [who, own] : requests) {
      Part& part = part_of(who.first);
      for (const std::string_view ability : {std::string_view(who.second), std::string_view()}) {
        Part::Verdicts& verdicts = part.abilities[ability];
        verdicts.rejected = verdicts.rejected + (has_servers ? own.refused : own.rejected);
        // There may be millions of players, and a player's time to verdict is only a ping.
        if (label_ != kPlayerLabel) verdicts.to_verdict.add(own.to_verdict);
      }
    }
  }

  // A finding that is about no client counts for every value of its match, but for no player.
  void add(const MatchBugs& found) {
    std::map<Fingerprint, std::uint64_t> of_no_client;
    for (const auto& [fingerprint, findings] : found.by_bug()) {
      for (const auto& [who, seen] : findings.occurrences) {
        const std::string_view client = labels_.client_of(who.first, who.second);
        (client.empty() ? of_no_client : part_of(client).findings)[fingerprint] += seen.count;
      }
    }
    if (parts.empty()) part_of({});
    for (auto& [value, part] : parts) {
      if (label_ == kPlayerLabel && !value.empty()) continue;
      for (const auto& [fingerprint, count] : of_no_client) part.findings[fingerprint] += count;
    }
  }

  std::map<std::string_view, Part> parts;

 private:
  Part& part_of(std::string_view client) {
    return parts[label_ == kPlayerLabel ? labels_.player(client) : labels_.value(client, label_)];
  }

  MatchLabels labels_;
  std::string_view label_;
};

void add_verdicts(VerdictFigures& figures, const Part::Verdicts& verdicts) {
  figures.rejected.add_match(verdicts.rejected);
  if (verdicts.to_verdict.count() == 0) return;
  figures.to_verdict.add(verdicts.to_verdict);
  figures.log_medians.add(std::log1p(verdicts.to_verdict.percentile_ms(50)));
}

// Whether the values differ only in their numbers, as 1.9 and 1.10.2 do.
bool are_numbered(std::span<const Cohort> cohorts) {
  const auto stem = [](const Cohort& cohort) {
    std::string text = cohort.value;
    std::erase_if(text, [](char letter) { return letter == '.' || (letter >= '0' && letter <= '9'); });
    return text;
  };
  return std::ranges::all_of(cohorts,
                             [&](const Cohort& each) { return stem(each) == stem(cohorts.front()); });
}

bool names_a_build(std::string_view label) {
  constexpr std::array<std::string_view, 7> kWords = {"build",    "version", "release",   "commit",
                                                      "revision", "patch",   "changelist"};
  const std::string name = as_keyword(label);
  return std::ranges::any_of(kWords,
                             [&](std::string_view word) { return name.find(word) != std::string::npos; });
}

}  // namespace

void VerdictFigures::add(const VerdictFigures& other) {
  rejected.add(other.rejected);
  to_verdict.add(other.to_verdict);
  log_medians.add(other.log_medians);
}

VerdictFigures VerdictFigures::without(const VerdictFigures& part) const {
  return {rejected.without(part.rejected), to_verdict.without(part.to_verdict),
          log_medians.without(part.log_medians)};
}

Share Cohort::matches_with(const Bug& bug) const {
  const BugCounts* seen = find_in(bugs, bug.fingerprint);
  const std::uint64_t* unchecked = find_in(matches_not_fully_checked, bug.example.rule);
  const std::uint64_t checked = matches - (unchecked != nullptr ? *unchecked : 0);
  return seen != nullptr ? Share{seen->matches, checked + seen->matches_not_fully_checked}
                         : Share{0, checked};
}

void CohortTally::add(const Match& match, const MatchSummary& summary, const MatchBugs& found,
                      const MatchRequests& requests) {
  constexpr std::size_t kMostLabelsNamed = 100;
  std::optional<WallTime> began;
  for (const SourceSummary& source : summary.sources) {
    if (!began) began = start_of(match, source);
    for (const auto& [name, value] : source.labels) other_labels_.insert(name);
    while (other_labels_.size() > kMostLabelsNamed) other_labels_.erase(std::prev(other_labels_.end()));
  }
  const std::set<const RuleInfo*> unchecked = rules_not_fully_checked(summary);
  MatchParts split(summary, label_);
  split.add(requests);
  split.add(found);
  for (const auto& [value, part] : split.parts) {
    Cohort& cohort = cohorts_[std::string(value)];
    ++cohort.matches;
    if (began && (!cohort.began || began < cohort.began)) cohort.began = began;
    for (const RuleInfo* rule : unchecked) ++cohort.matches_not_fully_checked[rule];
    for (const auto& [fingerprint, count] : part.findings) {
      Cohort::BugCounts& counts = cohort.bugs[fingerprint];
      counts.count += count;
      ++counts.matches;
      counts.matches_not_fully_checked += unchecked.count(found.by_bug().at(fingerprint).example.rule);
    }
    for (const auto& [ability, verdicts] : part.abilities)
      add_verdicts(cohort.abilities[std::string(ability)], verdicts);
  }
}

Cohorts CohortTally::take() {
  Cohorts cohorts{label_};
  auto unlabelled = cohorts_.extract("");
  for (auto& [value, cohort] : std::exchange(cohorts_, {})) {
    cohort.value = value;
    cohorts.all.push_back(std::move(cohort));
  }
  if (cohorts.all.empty()) {
    other_labels_.erase(label_);
    throw Error("no client has a value for the label {}; the other labels are: {}", in_quotes(label_),
                first_few(other_labels_, in_quotes));
  }
  std::ranges::sort(cohorts.all, comes_naturally_before, &Cohort::value);
  if (names_a_build(label_)) {
    const bool is_dated =
        std::ranges::all_of(cohorts.all, [](const Cohort& each) { return each.began.has_value(); });
    const bool is_numbered = are_numbered(cohorts.all);
    if (!is_numbered && is_dated) {
      std::ranges::sort(cohorts.all, [](const Cohort& a, const Cohort& b) {
        return a.began != b.began ? a.began < b.began : comes_naturally_before(a.value, b.value);
      });
    }
    cohorts.is_succession = true;
  }
  if (unlabelled) cohorts.all.push_back(std::move(unlabelled.mapped()));
  return cohorts;
}

}  // namespace hindsight::replay

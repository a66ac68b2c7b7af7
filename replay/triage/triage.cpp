#include "replay/triage/triage.hpp"

#include <algorithm>
#include <mutex>

#include "base/os/parallel.hpp"

namespace hindsight::replay {

Triage triage(const MatchSet& matches, const VerifyOptions& options, const ReportLimits& limits,
              const std::optional<std::string>& by) {
  Triage result;
  VerifyReport& report = result.report;
  report.matches.resize(matches.size());
  report.disabled = options.disabled;
  report.known = limits.known_bugs();
  BugTally bugs;
  std::optional<CohortTally> cohorts(by);
  std::mutex mutex;
  run_in_parallel(matches.size(), limits.threads, [&](std::size_t place) {
    const auto match = matches.open(place);
    MatchBugs found;
    MatchRequests requests;
    std::optional<KnownBugs> known = limits.known_bugs();
    VerifyOptions counting = options;
    if (by) counting.extra_model = [&](CheckedMatch&) { return make_verdict_counter(requests); };
    MatchSummary& summary = report.matches[place];
    summary =
        summarise_match(*match, counting, known, [&](Finding finding) { found.add(std::move(finding)); });

    const std::lock_guard lock(mutex);
    bugs.add(*match, summary, found);
    if (cohorts) cohorts->add(*match, summary, found, requests);
    if (known) report.known->add(*known);
    summary.forget_labels();
  });
  result.bugs = bugs.take();
  for (const Bug& bug : result.bugs) report.counts[bug.example.rule->name] += bug.count;
  if (cohorts) {
    result.cohorts = cohorts->take();
    result.differences = find_differences(*result.cohorts, result.bugs);
  }
  return result;
}

void narrate_examples(const MatchSet& matches, Triage& triage, std::size_t most, std::size_t threads) {
  std::map<Fingerprint, Finding*> homes;
  std::vector<Finding> examples;
  for (Bug& bug : std::span(triage.bugs).first(std::min(most, triage.bugs.size()))) {
    homes[bug.fingerprint] = &bug.example;
    examples.push_back(std::move(bug.example));
  }
  std::ranges::sort(examples, comes_before);
  narrate_findings(matches, triage.report.matches, examples, threads);
  for (Finding& example : examples) {
    Finding* home = homes.at(example.fingerprint());
    *home = std::move(example);
  }
}

}  // namespace hindsight::replay

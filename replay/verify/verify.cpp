#include "replay/verify/verify.hpp"

#include <algorithm>
#include <exception>
#include <memory>
#include <mutex>

#include "base/os/parallel.hpp"
#include "replay/narrate/narrate.hpp"
#include "replay/verify/play_by_play.hpp"

namespace hindsight::replay {

std::vector<SourceSummary> verify_match(const Match& match, const VerifyOptions& options,
                                        std::function<void(Finding)> on_finding) {
  MatchVerifier verifier(std::string(match.name()), options, std::move(on_finding), &match.names());
  for (const std::string& source : match.pruned_sources())
    verifier.add_pruned_source(match.names().intern(source));
  verifier.seal();
  feed_play_by_play(verifier, match.sources(), [&](std::size_t source) { return match.read(source); });
  return verifier.finish();
}

MatchSummary summarise_match(const Match& match, const VerifyOptions& options,
                             std::optional<KnownBugs>& known,
                             const std::function<void(Finding)>& on_finding) {
  MatchSummary summary{std::string(match.name()), {}};
  summary.sources = verify_match(match, options, [&](Finding finding) {
    if (known && known->count(finding)) return void(++summary.known);
    ++(finding.severity == Severity::error ? summary.errors : summary.warnings);
    on_finding(std::move(finding));
  });
  return summary;
}

VerifyReport verify(const MatchSet& matches, const VerifyOptions& options, const ReportLimits& limits) {
  VerifyReport report;
  report.matches.resize(matches.size());
  report.known = limits.known_bugs();
  FindingTally all(limits.max_findings);
  std::mutex mutex;
  run_in_parallel(report.matches.size(), limits.threads, [&](std::size_t place) {
    FindingTally own(limits.max_findings);
    std::optional<KnownBugs> known = limits.known_bugs();
    report.matches[place] = summarise_match(*matches.open(place), options, known,
                                            [&](Finding finding) { own.add(std::move(finding)); });
    report.matches[place].forget_labels();
    const std::lock_guard lock(mutex);
    all.add(std::move(own));
    if (known) report.known->add(*known);
  });
  report.disabled = options.disabled;
  report.counts = all.by_rule();
  report.findings = all.take();
  narrate_findings(matches, report.matches, report.findings, limits.threads);
  return report;
}

void narrate_findings(const MatchSet& matches, std::span<const MatchSummary> summaries,
                      std::span<Finding> findings, std::size_t threads) {
  std::vector<std::span<Finding>> by_match;
  for (const MatchSummary& match : summaries) {
    const auto [first, last] = std::ranges::equal_range(findings, match.name, {}, &Finding::match);
    by_match.emplace_back(first, last);
  }
  run_in_parallel(by_match.size(), threads, [&](std::size_t place) {
    if (!by_match[place].empty()) narrate(*matches.open(place), by_match[place]);
  });
}

}  // namespace hindsight::replay

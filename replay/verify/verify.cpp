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
  verifier.seal();
  feed_play_by_play(verifier, match.sources(), [&](std::size_t source) { return match.read(source); });
  return verifier.finish();
}

VerifyReport verify(const MatchSet& matches, const VerifyOptions& options, const ReportLimits& limits) {
  VerifyReport report;
  report.matches.resize(matches.size());
  FindingTally all(limits.max_findings);
  std::mutex mutex;
  run_in_parallel(report.matches.size(), limits.threads, [&](std::size_t place) {
    const auto match = matches.open(place);
    FindingTally own(limits.max_findings);
    auto sources = verify_match(*match, options, [&](Finding finding) { own.add(std::move(finding)); });
    report.matches[place] = {std::string(match->name()), std::move(sources), own.errors(), own.warnings()};
    const std::lock_guard lock(mutex);
    all.add(std::move(own));
  });
  report.disabled = options.disabled;
  report.counts = all.by_rule();
  report.findings = all.take();

  std::vector<std::span<Finding>> by_match;
  for (const MatchSummary& match : report.matches) {
    const auto [first, last] = std::ranges::equal_range(report.findings, match.name, {}, &Finding::match);
    by_match.emplace_back(first, last);
  }
  run_in_parallel(by_match.size(), limits.threads, [&](std::size_t place) {
    if (!by_match[place].empty()) narrate(*matches.open(place), by_match[place]);
  });
  return report;
}

}  // namespace hindsight::replay

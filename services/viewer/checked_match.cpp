#include "services/viewer/checked_match.hpp"

#include <algorithm>
#include <map>

#include "replay/verify/verify.hpp"

namespace hindsight::viewer {

namespace {

using replay::Finding;

// Chooses the findings to list, so that a frequent bug cannot crowd out a rare one.
class Shortlist {
 public:
  void add(const Finding& finding) {
    worst_.add(finding);
    by_bug_.try_emplace(finding.fingerprint(), kOfEachBug).first->second.add(finding);
  }

  std::vector<Finding> take(std::span<const replay::Bug> bugs) {
    std::vector<Finding> findings = worst_.take();
    for (const replay::Bug& bug : bugs.first(std::min(bugs.size(), kMostBugsListed))) {
      findings.push_back(bug.example);
      if (findings.size() < 2 * kWorst)
        std::ranges::move(by_bug_.at(bug.fingerprint).take(), std::back_inserter(findings));
    }
    std::ranges::sort(findings, replay::matters_more);
    findings.erase(std::ranges::unique(findings, {}, &Finding::id).begin(), findings.end());
    if (!bugs.empty()) {
      const auto example = std::ranges::find(findings, bugs.front().example.id(), &Finding::id);
      std::rotate(findings.begin(), example, example + 1);
    }
    return findings;
  }

 private:
  static constexpr std::size_t kWorst = 500;
  static constexpr std::size_t kOfEachBug = 10;

  replay::FindingTally worst_{kWorst};
  std::map<replay::Fingerprint, replay::FindingTally> by_bug_;
};

}  // namespace

Checked check_match(const replay::Match& match, const replay::VerifyOptions& rules) {
  Checked checked;
  Shortlist shortlist;
  std::optional<replay::KnownBugs> no_baseline;
  checked.summary = replay::summarise_match(match, rules, no_baseline, [&](Finding finding) {
    shortlist.add(finding);
    checked.to_tally.add(std::move(finding));
  });
  replay::BugTally tally;
  tally.add(match, checked.summary, checked.to_tally);
  checked.bugs = tally.take();
  checked.findings = shortlist.take(checked.bugs);
  return checked;
}

std::optional<Finding> search_for_finding(const replay::Match& match, const replay::VerifyOptions& rules,
                                          std::string_view id) {
  std::optional<Finding> found;
  replay::verify_match(match, rules, [&](Finding finding) {
    if (finding.id() == id) found = std::move(finding);
  });
  return found;
}

}  // namespace hindsight::viewer

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <hindsight/test_kit/checks.hpp>
#include <hindsight/test_kit/report.hpp>

#include "replay/check/verify_options.hpp"
#include "replay/match/match.hpp"
#include "replay/verify/verify_report.hpp"
#include "test_kit/verifier/coverage.hpp"

namespace hindsight::test_kit {

// Has replay check a match, and decides by a game's Checks what fails it.
class Judge {
 public:
  // Throws Error for a check that makes no sense, or names no rule.
  explicit Judge(Checks checks);

  // The report lacks the whole trace.
  Report judge(const replay::Match& match) const;

 private:
  // They refer to `coverage`, which each verification fills in.
  replay::VerifyOptions options(Coverage& coverage) const;
  bool fails(const replay::Finding& finding) const;
  bool may_skip(std::string_view name) const;
  void add_skipped(Report& report, std::string reason, std::vector<const replay::RuleInfo*> rules,
                   bool is_allowed) const;
  void add_unchecked_rules(Report& report, const replay::MatchSummary& summary) const;
  void add_unchecked_invariants(Report& report, const Coverage& coverage, const Names& names) const;
  void add_findings(Report& report, const replay::Match& match, std::vector<replay::Finding> failing) const;

  Checks checks_;
  std::vector<const replay::RuleInfo*> disabled_;
};

}  // namespace hindsight::test_kit

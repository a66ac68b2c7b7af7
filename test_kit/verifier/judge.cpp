#include "test_kit/verifier/judge.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/narrate/narrate.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/shrink/shrink.hpp"
#include "replay/verify/verify.hpp"
#include "test_kit/verifier/invariant_model.hpp"

namespace hindsight::test_kit {
namespace {

constexpr std::string_view kEveryWarning = "warning";

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

const replay::RuleInfo& rule_in(std::string_view field, const std::string& name) try {
  return replay::rule_named(name);
} catch (const Error& error) {
  throw Error("in Checks::{}, {}", field, error.what());
}

// The finding must have been narrated.
std::uint64_t frame_of(const replay::Finding& finding) {
  for (const replay::Evidence& cited : finding.evidence) {
    if (cited.source == finding.source && cited.seq == finding.seq) return cited.frame;
  }
  return 0;
}

// One source of a match, which must outlive it.
class LoneSource final : public replay::Match {
 public:
  LoneSource(const replay::Match& match, std::string_view source)
      : match_(match),
        place_(std::ranges::find(match.sources(), source, &Name::text) - match.sources().begin()) {}

  std::string_view name() const override { return match_.name(); }
  Names& names() const override { return match_.names(); }
  std::span<const Name> sources() const override { return match_.sources().subspan(place_, 1); }
  std::unique_ptr<replay::EventCursor> read_from(std::size_t /*source*/, Seq from) const override {
    return match_.read_from(place_, from);
  }

 private:
  const replay::Match& match_;
  std::size_t place_;
};

}  // namespace

Judge::Judge(Checks checks) : checks_(std::move(checks)) {
  NameSet invariants;
  for (const Invariant& invariant : checks_.invariants) {
    if (invariant.name.empty()) throw Error("invariant {} has no name", invariants.size() + 1);
    if (!invariant.holds) throw Error("the invariant {} has no `holds`", in_quotes(invariant.name));
    if (!invariants.insert(invariant.name).second)
      throw Error("two invariants are named {}", in_quotes(invariant.name));
  }
  for (const std::string& name : checks_.fail_on) {
    if (name != kEveryWarning) rule_in("fail_on", name);
  }
  for (const std::string& name : checks_.may_skip) {
    if (!invariants.contains(name)) rule_in("may_skip", name);
  }
  for (const std::string& name : checks_.disabled) disabled_.push_back(&rule_in("disabled", name));
  if (!std::isfinite(checks_.timeout) || checks_.timeout <= 0)
    throw Error("Checks::timeout is {}, and must be a number of seconds above 0", checks_.timeout);
}

replay::VerifyOptions Judge::options(Coverage& coverage) const {
  replay::VerifyOptions options{.timeout_seconds = checks_.timeout, .disabled = disabled_};
  if (!checks_.invariants.empty()) {
    options.extra_model = [this, &coverage](replay::CheckedMatch& match) {
      return make_invariant_model(match, checks_.invariants, coverage);
    };
  }
  return options;
}

bool Judge::fails(const replay::Finding& finding) const {
  return finding.severity == replay::Severity::error || lists(checks_.fail_on, kEveryWarning) ||
         lists(checks_.fail_on, finding.rule->name);
}

bool Judge::may_skip(std::string_view name) const {
  return lists(checks_.may_skip, name) || lists(checks_.disabled, name);
}

Report Judge::judge(const replay::Match& match) const {
  Report report{.matches = 1};
  Coverage coverage;
  std::vector<replay::Finding> failing;
  const auto sort_out = [&](replay::Finding finding) {
    if (fails(finding)) return failing.push_back(std::move(finding));
    ++report.warnings[std::string(finding.rule->name)];
  };
  const replay::MatchSummary summary{{}, replay::verify_match(match, options(coverage), sort_out)};
  for (const replay::SourceSummary& source : summary.sources) {
    report.events += source.events;
    report.confirmed += source.confirmed;
    report.rejected += source.rejected;
  }
  add_unchecked_rules(report, summary);
  add_unchecked_invariants(report, coverage, match.names());
  if (!failing.empty()) add_findings(report, match, std::move(failing));
  return report;
}

// With no rules, it is not known which would have had a say, so none can excuse it.
void Judge::add_skipped(Report& report, std::string reason, std::vector<const replay::RuleInfo*> rules,
                        bool is_allowed) const {
  const auto is_excused = [this](const replay::RuleInfo* rule) { return may_skip(rule->name); };
  is_allowed = is_allowed || (!rules.empty() && std::ranges::all_of(rules, is_excused));
  if (!is_allowed) std::erase_if(rules, is_excused);
  for (const replay::RuleInfo* rule : rules)
    reason.append(rule == rules.front() ? "; not checked: " : ", ").append(rule->name);
  if (is_allowed) {
    report.notes.insert(std::move(reason));
  } else {
    report.problems.push_back(std::move(reason));
  }
}

void Judge::add_unchecked_rules(Report& report, const replay::MatchSummary& summary) const {
  // Each source has its start and its stop.
  if (report.events <= 2 * summary.sources.size()) report.problems.emplace_back("nothing was recorded");
  for (const replay::SourceSummary& source : summary.sources) {
    if (!source.shortfall.empty())
      report.problems.push_back(
          fmt::format("the recording is incomplete: {} {}", source.name, source.shortfall));
    for (const replay::Skipped& skipped : source.skipped) {
      if (skipped.reason != source.shortfall)
        add_skipped(report, source.name + " " + skipped.reason, skipped.rules, false);
    }
  }
  if (const std::optional<Role> absent = summary.absent_side()) {
    add_skipped(report,
                fmt::format("there is no {}{}", to_string(*absent),
                            checks_.one_sided ? "" : ", and Checks::one_sided is not set"),
                replay::comparing_rules(), checks_.one_sided);
  }
  for (const std::string& rule : checks_.disabled) report.notes.insert("the rule " + rule + " is disabled");
}

void Judge::add_unchecked_invariants(Report& report, const Coverage& coverage, const Names& names) const {
  for (std::size_t i = 0; i < checks_.invariants.size(); ++i) {
    const Invariant& invariant = checks_.invariants[i];
    const std::string why = why_unchecked(invariant, coverage.asked[i], coverage, names);
    if (!why.empty())
      add_skipped(report, fmt::format("the invariant \"{}\" {}", invariant.name, why), {},
                  may_skip(invariant.name));
  }
}

void Judge::add_findings(Report& report, const replay::Match& match,
                         std::vector<replay::Finding> failing) const {
  replay::narrate(match, failing);
  // What comes first is likeliest to be the cause of the rest.
  std::ranges::sort(failing, [](const replay::Finding& a, const replay::Finding& b) {
    const std::tuple left(a.severity, frame_of(a));
    const std::tuple right(b.severity, frame_of(b));
    return left != right ? left < right : replay::comes_before(a, b);
  });
  for (const replay::Finding& finding : failing) {
    report.findings.push_back({.rule = std::string(finding.rule->name),
                               .invariant = finding.rule == &kInvariantRule ? finding.topic : "",
                               .source = finding.source,
                               .seq = finding.seq,
                               .actor = finding.actor,
                               .text = replay::finding_text(finding, false)});
  }
  // An invariant rests on one source, and the shrinker would keep both sides of each key.
  const replay::Finding& first = failing.front();
  const LoneSource alone(match, first.source);
  Coverage unused;
  try {
    report.shrunk_trace =
        replay::shrink(first.rule == &kInvariantRule ? alone : match, first, options(unused)).trace;
  } catch (const Error& error) {
    report.problems.push_back(fmt::format("{}; an invariant must depend only on its argument", error.what()));
  }
}

}  // namespace hindsight::test_kit

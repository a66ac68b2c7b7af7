#include "replay/verify/census.hpp"

#include <fmt/format.h>

#include "replay/check/reporter.hpp"
#include "replay/verify/match_verifier.hpp"
#include "replay/verify/verify_report.hpp"

namespace hindsight::replay {
namespace {

std::string listed(const std::vector<Name>& names) {
  std::string text;
  for (const Name name : names) text.append(text.empty() ? "" : ", ").append(name.text());
  return text;
}

// Adds to the source's skipped checks those that follow from what kind of recording it is.
void note_shortcomings(const CheckedMatch& match, CheckedSource& source, const Census& census,
                       SourceSummary& summary) {
  Reporter reporter(match, source);
  const SourceStatus& status = source.status();
  for (const RuleInfo* rule : all_rules()) {
    if (!census.is_subject_to(*rule)) continue;
    const bool lacks_events = !reporter.can_judge(rule->needs) || !status.past_limit.empty();
    const bool lacks_clock = rule->uses_clock && !status.has_clock;
    if (lacks_events || lacks_clock) summary.unchecked.push_back(rule);
    if (lacks_events) {
      reporter.skip(*rule, summary.shortfall, 0);
    } else if (census.judged != 0 && lacks_clock) {
      reporter.skip(*rule, kNoClock, 0);
    } else if (census.judged != 0 && rule->uses_frames && !status.has_frames) {
      reporter.skip(*rule, "has no frames, so only its end counted as the end of one", 0);
    }
  }
  if (!status.partial && !status.whole()) source.skipped.push_back({summary.shortfall, {}});
  if (census.unknown != 0) {
    source.skipped.push_back(
        {fmt::format("has events that this build does not know ({})", listed(census.unknown_types)),
         {},
         census.unknown});
    if (census.judged == 0 && summary.shortfall.empty())
      summary.shortfall = "has nothing that this build can judge";
  }
  if (!census.unknown_traits.empty()) {
    source.skipped.push_back(
        {fmt::format("has traits that this build does not know ({})", listed(census.unknown_traits)), {}});
  }
}

}  // namespace

SourceSummary summary_of(const CheckedMatch& match, CheckedSource& source, const Census& census) {
  SourceSummary summary{std::string(source.name.text()),
                        source.status().role,
                        census.events,
                        census.confirmed,
                        census.rejected,
                        source.status().shortfall(),
                        {},
                        {}};
  if (!source.status().started && source.status().past_limit.empty() &&
      std::ranges::count(match.pruned, source.name) != 0)
    summary.shortfall = "was pruned in part";
  note_shortcomings(match, source, census, summary);
  summary.skipped = std::move(source.skipped);
  summary.has_only_ticks = census.has_only_ticks();
  summary.steps = census.steps;
  summary.is_past_limit = !source.status().past_limit.empty();
  summary.labels = source.start.labels_as_text();
  summary.wall_time = source.start.wall_time;
  std::ranges::sort(summary.skipped, {}, &Skipped::reason);
  for (Skipped& skipped : summary.skipped) std::ranges::sort(skipped.rules, {}, &RuleInfo::name);
  return summary;
}

SourceSummary summary_of_pruned(Name name) {
  const std::string reason = "was pruned";
  return {.name = std::string(name.text()),
          .role = {},
          .shortfall = reason,
          .unchecked = {all_rules().begin(), all_rules().end()},
          .skipped = {{reason, comparing_rules()}},
          .is_pruned = true};
}

}  // namespace hindsight::replay

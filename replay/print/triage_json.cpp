#include <array>

#include "replay/print/triage_output.hpp"
#include "replay/print/verify_output.hpp"

namespace hindsight::replay {
namespace {

void write_sighting(JsonWriter& out, std::string_view name, const Sighting& sighting) {
  out.key(name).begin_object();
  if (sighting.time) out.field("wall_time", format_timestamp(*sighting.time));
  out.field("match", sighting.match).field("source", sighting.source);
  write_labels(out, sighting.labels);
  out.end_object();
}

void write_bug(JsonWriter& out, const Triage& triage, std::size_t place, const InputWords& words) {
  const Bug& bug = triage.bugs[place];
  const Finding& example = bug.example;
  out.begin_object().field("fingerprint", to_string(bug.fingerprint)).field("rule", example.rule->name);
  out.field("severity", to_string(example.severity)).field("count", bug.count);
  out.field("matches", bug.matches).field("players", bug.players).field("message", example.message);
  for (const Detail& detail : example.details) {
    if (detail.identifies) out.field(detail.name, detail.text);
  }
  if (bug.repeats != 0) out.field("repeats", bug.repeats);
  write_sighting(out, "first", bug.first);
  write_sighting(out, "last", bug.last);
  for (const CohortDifference& difference : triage.differences) {
    if (!difference.is_new_or_gone(place)) continue;
    out.field(difference.kind == CohortDifference::Kind::is_new ? "new_in" : "gone_in",
              triage.cohorts->all[difference.cohort].value);
  }
  out.field("command", command_for(example, words));
  write_finding(out.key("example"), example);
  out.end_object();
}

void write_cohort(JsonWriter& out, const Cohort& cohort, std::span<const Bug> bugs) {
  out.begin_object().key("value");
  cohort.value.empty() ? out.null() : out.value(cohort.value);
  out.field("matches", cohort.matches).key("bugs").begin_array();
  for (const Bug& bug : bugs) {
    const Share share = cohort.matches_with(bug);
    if (share.count == 0 && share.of == cohort.matches) continue;
    out.begin_object().field("fingerprint", to_string(bug.fingerprint));
    out.field("count", share.count == 0 ? 0 : cohort.bugs.at(bug.fingerprint).count);
    out.field("matches", share.count).field("checked", share.of).end_object();
  }
  out.end_array().key("abilities").begin_array();
  for (const auto& [ability, figures] : cohort.abilities) {
    out.begin_object().key("ability");
    ability.empty() ? out.null() : out.value(ability);
    out.field("verdicts", figures.rejected.total().of).field("rejected", figures.rejected.total().count);
    if (figures.to_verdict.count() != 0) {
      out.field("timed", figures.to_verdict.count()).field("median_ms", figures.to_verdict.percentile_ms(50));
      out.field("p95_ms", figures.to_verdict.percentile_ms(95));
    }
    out.end_object();
  }
  out.end_array().end_object();
}

void write_difference(JsonWriter& out, const Triage& triage, const CohortDifference& difference) {
  constexpr std::array<std::string_view, 5> kKinds = {"new", "gone", "more_common", "rejection_rate",
                                                      "time_to_verdict"};
  out.begin_object().field("kind", kKinds.at(static_cast<std::size_t>(difference.kind)));
  out.field("value", triage.cohorts->all[difference.cohort].value);
  if (difference.is_of_a_bug()) out.field("fingerprint", to_string(triage.bugs[difference.bug].fingerprint));
  if (!difference.ability.empty()) out.field("ability", difference.ability);
  const bool is_time = difference.kind == CohortDifference::Kind::time_to_verdict;
  const auto write_side = [&](std::string_view name, Share share, double median_ms) {
    out.key(name).begin_object();
    is_time ? out.field("median_ms", median_ms) : out.field("count", share.count).field("of", share.of);
    out.end_object();
  };
  write_side("here", difference.own, difference.own_ms);
  write_side("against", difference.other, difference.other_ms);
  out.field("p", difference.p_value).end_object();
}

}  // namespace

std::string triage_json(const Triage& triage, const InputWords& words) {
  std::string text;
  JsonWriter out(text);
  out.begin_object().key("bugs").begin_array();
  for (std::size_t place = 0; place < triage.bugs.size(); ++place) write_bug(out, triage, place, words);
  out.end_array();
  if (triage.cohorts) {
    out.key("by").begin_object().field("label", triage.cohorts->label).key("values").begin_array();
    for (const Cohort& cohort : triage.cohorts->all) write_cohort(out, cohort, triage.bugs);
    out.end_array().key("differences").begin_array();
    for (const CohortDifference& difference : triage.differences) write_difference(out, triage, difference);
    out.end_array().end_object();
  }
  write_totals(out, triage.report);
  write_limits(out, triage.report);
  out.end_object();
  return text + "\n";
}

}  // namespace hindsight::replay

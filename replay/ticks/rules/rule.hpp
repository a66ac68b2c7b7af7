#pragma once

#include <fmt/format.h>

#include "replay/check/rule_set.hpp"
#include "replay/ticks/model/track.hpp"
#include "replay/ticks/rules/first_findings.hpp"
#include "replay/ticks/values/difference.hpp"

// replay/check/rule_set.hpp says what a rule is. One that judges a single track has overloads of the form
//
//   void on(TrackCheck&, const X&)
//
// where X is a Step, a Confirmation or a fact::FrameEnded. It is shown each before the track has applied it,
// and each track has its own copy of it. all.hpp names these rules in TrackRules.
//
// A rule that compares two sources hears Compared instead, as those in agreement.hpp do. Each pair of tracks
// has its own copy of it, and all.hpp names it in PairRules.
namespace hindsight::replay::ticks {

// What a finding's help adds when a trait would make it go away.
inline constexpr std::string_view kUnlessInterleaved =
    "if replays in this game yield to new inputs, give the client the trait interleaved_replay";
inline constexpr std::string_view kUnlessRewinds =
    "if this server rewinds on purpose, give it the trait rewinds";
inline constexpr std::string_view kUnlessOwnMutators =
    "if the server runs other code than its clients on purpose, give it the trait own_mutators";
inline constexpr std::string_view kUnlessLossy =
    "if this server drops or makes up inputs on purpose, or its clients guess at other players', give it the "
    "trait lossy_inputs";
inline constexpr std::string_view kUnlessTolerantOrInterleaved =
    "if this client lets small errors stand on purpose, give it the trait tolerates_error, and if its "
    "replays come later, interleaved_replay";

// A rule's view of one track, and its way to report.
struct TrackCheck {
  const Track& track;
  const SourceStatus& status;
  FirstFindings& findings;

  // The rules on the order of steps hold unless this is a client whose replays yield to new inputs.
  bool is_orderly() const { return track.is_server() || !status.traits.interleaved_replay; }
  std::string_view timeline() const { return track.timeline().text(); }

  void report(const RuleInfo& rule, Report report) {
    findings.add(rule, track.timeline(), {}, std::move(report));
  }
};

inline Concern about_tick(Tick tick) { return {.kind = kTickSubject, .number = tick}; }

// Adds to a report where two values differ, after `lead`.
inline Report showing(Report report, std::string_view lead, const Value& left, const Value& right) {
  const Difference difference = difference_between(left.json(), right.json());
  report.state = fmt::format("{}: {}", lead, difference_text(difference));
  for (const FieldDifference& field : difference.fields) {
    if (!field.path.empty()) report.fields.push_back(field.path);
  }
  return report;
}

// As showing(), for a rule under which each field that goes wrong is another bug.
inline Report blaming_field(Report report, std::string_view lead, const Value& left, const Value& right) {
  report = showing(std::move(report), lead, left, right);
  if (report.concerns.variant.empty() && !report.fields.empty())
    report.concerns.field = lasting_name_in(report.fields.front());
  return report;
}

}  // namespace hindsight::replay::ticks

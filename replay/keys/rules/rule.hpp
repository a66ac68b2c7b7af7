#pragma once

#include <fmt/format.h>

#include "replay/check/rule_set.hpp"
#include "replay/keys/model/wording.hpp"
#include "replay/keys/rules/check.hpp"

// replay/check/rule_set.hpp says what a rule is. One that judges a single source has overloads of the form
//
//   void on(Check&, const X&)
//
// where X is an event or a fact of replay/keys/model/facts.hpp. Each source has its own copy of it. To add
// one, write it in the file of its theme, and name it in that file's last line.
//
// A rule that compares two sides has one copy for the match, and is named in all.hpp. Its overloads take
// (Roster&, Side&, const X&), where X may also be a ServerAct, and it has a finish(Roster&), which may be
// called more than once, and an unpaired(), which counts its records that await the other side. If it pairs
// keys, it belongs in PairingRules and reports through Roster::report_paired(), which minds counters that
// start again.
//
// What a rule keeps goes in the containers of replay/match/name_map.hpp and counted.hpp, which count against
// the match's budget.
namespace hindsight::replay::rules {

// What a finding's help adds when a trait would make it go away.
inline constexpr std::string_view kUnlessCumulative =
    "if an acknowledgement in this game also covers earlier keys, give the source the trait cumulative_acks";
inline constexpr std::string_view kUnlessAcksAnswer =
    "if this game has no verdicts and a catch-up answers a request, give the source the trait acks_answer";
inline constexpr std::string_view kUnlessBoth =
    "if an acknowledgement in this game answers its own request and every earlier one, give the source the "
    "traits cumulative_acks and acks_answer";
inline constexpr std::string_view kUnlessNewestWins =
    "if the newest override wins in this game, give the source the trait newest_override_wins";

// For a key that is still waiting.
inline std::string_view trait_that_ends_wait(const Check& check, const Issue& issue) {
  const Traits& traits = check.status().traits;
  const bool needs_answer = issue.owed.verdicts != 0 && !traits.acks_answer;
  if (issue.caught_up != 0) return needs_answer ? kUnlessAcksAnswer : "";
  if (traits.cumulative_acks || !check.keys().has_newer_caught_up(issue)) return {};
  return needs_answer ? kUnlessBoth : kUnlessCumulative;
}

}  // namespace hindsight::replay::rules

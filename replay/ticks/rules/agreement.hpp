#pragma once

#include "replay/ticks/rules/rule.hpp"

// Rules on whether two steps of one tick agree.
namespace hindsight::replay::ticks {

// One of two sources whose settled ticks are compared.
struct Comparand {
  Name name;
  bool is_server = false;
  const Traits& traits;
  const SettledTick& settled;

  const Step& step() const { return settled.steps.latest; }
  Citation step_cited() const { return {name, step().seq}; }
  Citation confirmation_cited() const { return {name, settled.confirmed}; }
};

// One tick as two sources have settled it. Each two sources have their own copy of a rule that hears this,
// and show it their ticks in rising order. A finding is `own`'s, which is a client if either is.
struct Compared {
  Name timeline;
  Comparand own;
  Comparand other;
  // Only peers with no server stand by their own result of a tick that a later tick's state confirmed.
  bool trusts_own_results = false;

  const Value& result_of(const Comparand& each) const {
    const SettledTick& settled = each.settled;
    return !settled.result && trusts_own_results && !settled.overruled ? each.step().after : settled.result;
  }
  Tick tick() const { return own.settled.tick(); }
  bool are_peers() const { return !own.is_server && !other.is_server; }
  bool are_final() const { return own.settled.is_final && other.settled.is_final; }
  bool either_has(bool Traits::* trait) const { return own.traits.*trait || other.traits.*trait; }
  std::string both() const { return fmt::format("{} and {}", own.name.text(), other.name.text()); }
  std::string in_order() const {
    return fmt::format("{}'s against {}'s", own.name.text(), other.name.text());
  }
};

struct Nondeterminism {
  static constexpr RuleInfo kInfo{
      .name = "nondeterminism",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .judges = Judges::ticks,
      .fires_when =
          "The same timeline, tick, `before` and `input` gave two results, in one source or in two. An "
          "honest misprediction has another `before` or `input`.",
      .cause =
          "the step reads something that is in neither its state nor its input, such as a timer, a random "
          "number or the order of a hash table",
      .help = "move whatever the step reads into the state that is saved and restored, or into its input",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":2}}
)"};

  using Hears = List<Step, Compared>;

  static void on(TrackCheck& check, const Step& step) {
    const TickSteps* steps = check.track.steps_of(step.tick);
    if (steps == nullptr) return;
    const Step* earlier = steps->find([&](const Step& each) { return each.contradicts(step); });
    if (earlier == nullptr) return;
    check.report(
        kInfo,
        blaming_field({.seq = step.seq,
                       .time = step.time,
                       .about = about_tick(step.tick),
                       .message = fmt::format("tick {} of {} gave two results from the same start and input",
                                              step.tick, check.timeline()),
                       .evidence = {earlier->seq}},
                      "the first against the second", earlier->after, step.after));
  }

  static void on(FirstFindings& findings, const Compared& compared) {
    if (!compared.are_peers() && compared.either_has(&Traits::own_mutators)) return;
    const auto [ours, theirs] =
        compared.own.settled.steps.find_pair(compared.other.settled.steps, &Step::contradicts);
    if (ours == nullptr) return;
    findings.add(kInfo, compared.timeline, compared.other.name,
                 blaming_field({.seq = ours->seq,
                                .time = ours->time,
                                .about = about_tick(compared.tick()),
                                .message = fmt::format(
                                    "tick {} of {} gave {} different results from the same start and input",
                                    compared.tick(), compared.timeline.text(), compared.both()),
                                .evidence = {{compared.other.name, theirs->seq}},
                                .unless = compared.are_peers() ? "" : kUnlessOwnMutators},
                               compared.in_order(), ours->after, theirs->after));
  }
};

struct InputMismatch {
  static constexpr RuleInfo kInfo{
      .name = "input-mismatch",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .judges = Judges::ticks,
      .fires_when =
          "Two sources took different inputs as final for one tick. A client's is the latest that it had "
          "simulated when it confirmed the tick.",
      .cause =
          "a guessed input was confirmed without a replay, the sides number inputs differently, or sending "
          "an input rounds it",
      .help =
          "simulate the input exactly as it is sent, under the same tick, and roll back before confirming; "
          "sources that played different games need different matches or timelines",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"alice","type":"tick_confirmed","timeline":"hero","tick":1}
{"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"tick_simulated","timeline":"hero","tick":1,"input":"left","before":{"x":0},"after":{"x":-1},"client":"alice"}
)"};

  using Hears = List<Compared>;

  static void on(FirstFindings& findings, const Compared& compared) {
    const Comparand& own = compared.own;
    const Comparand& other = compared.other;
    if (!compared.are_final() || own.step().input == other.step().input) return;
    // A peer that took an authority's state in place of its own did not stand by its inputs.
    if (compared.are_peers() && (own.settled.overruled || other.settled.overruled)) return;
    if (compared.either_has(&Traits::lossy_inputs) || compared.either_has(&Traits::rewinds)) return;
    findings.add_parting(kInfo, compared.timeline, other.name, [&] {
      return showing({.seq = own.step().seq,
                      .time = own.step().time,
                      .about = about_tick(compared.tick()),
                      .message = fmt::format("{} took different inputs as final for tick {} of {}",
                                             compared.both(), compared.tick(), compared.timeline.text()),
                      .evidence = {own.confirmation_cited(), other.step_cited(), other.confirmation_cited()},
                      .unless = compared.are_peers() ? "" : kUnlessLossy},
                     compared.in_order(), own.step().input, other.step().input);
    });
  }
};

struct Desync {
  static constexpr RuleInfo kInfo{
      .name = "desync",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .judges = Judges::ticks,
      .fires_when =
          "Two peers confirmed a tick with the same input and different results. Ticks that only carry on a "
          "difference from an `input-mismatch` do not count.",
      .cause =
          "a rollback restored the state wrongly, the step is not deterministic, or the peers began from "
          "different states",
      .help =
          "look for a wrong-restore or nondeterminism finding at or before this tick, and record whole "
          "states to see the field",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"tick_simulated","timeline":"world","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"alice","type":"tick_confirmed","timeline":"world","tick":1}
{"source":"bob","type":"source_started","role":"client"}
{"source":"bob","type":"tick_simulated","timeline":"world","tick":1,"input":"right","before":{"x":5},"after":{"x":6}}
{"source":"bob","type":"tick_confirmed","timeline":"world","tick":1}
)"};

  using Hears = List<Compared>;

  bool parted_over_an_input = false;

  void on(FirstFindings& findings, const Compared& compared) {
    const Comparand& own = compared.own;
    const Comparand& other = compared.other;
    if (!compared.are_peers() || !compared.are_final()) return;
    const bool same_input = own.step().input == other.step().input;
    parted_over_an_input |= !same_input;
    const Value& ours = compared.result_of(own);
    const Value& theirs = compared.result_of(other);
    if (!ours || !theirs) return;
    if (ours == theirs) parted_over_an_input = false;
    if (ours == theirs || parted_over_an_input) return;
    findings.add_parting(kInfo, compared.timeline, other.name, [&] {
      return blaming_field(
          {.seq = own.step().seq,
           .time = own.step().time,
           .about = about_tick(compared.tick()),
           .message = fmt::format("{} confirmed tick {} of {} with the same input and different results",
                                  compared.both(), compared.tick(), compared.timeline.text()),
           .evidence = {own.confirmation_cited(), other.step_cited(), other.confirmation_cited()}},
          compared.in_order(), ours, theirs);
    });
  }
};

}  // namespace hindsight::replay::ticks

#pragma once

#include "replay/ticks/rules/rule.hpp"

// Rules on the order in which ticks are simulated and confirmed.
namespace hindsight::replay::ticks {

struct TickSkipped {
  static constexpr RuleInfo kInfo{.name = "tick-skipped",
                                  .severity = Severity::error,
                                  .needs = Needs::every_event,
                                  .judges = Judges::ticks,
                                  .fires_when =
                                      "A step passed over a tick. A timeline may begin at any tick, and a "
                                      "client may go on from one that is confirmed.",
                                  .cause =
                                      "inputs that arrive together overwrite one another, or a replay lost "
                                      "its place in the list of inputs",
                                  .help = "queue the inputs, and simulate each of them in order",
                                  .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"server","type":"tick_simulated","timeline":"hero","tick":3,"input":"right","before":{"x":1},"after":{"x":2}}
)"};

  using Hears = List<Step>;

  static void on(TrackCheck& check, const Step& step) {
    const Track& track = check.track;
    const Step* head = track.head();
    if (head == nullptr || step.tick <= head->tick || step.tick - 1 == head->tick || !check.is_orderly())
      return;
    if (track.is_server() && check.status.traits.lossy_inputs) return;
    Tick reached = head->tick;
    // Outside a replay, the head is behind only after a mistake that another rule has reported.
    if (!track.replay_reach()) reached = track.newest().value_or(reached);
    if (!track.is_server() && track.confirmed() != nullptr)
      reached = std::max(reached, track.confirmed()->tick);
    if (step.tick - 1 <= reached) return;
    const std::string passed =
        step.tick - 1 == reached + 1
            ? fmt::format("tick {} of {} was", reached + 1, check.timeline())
            : fmt::format("ticks {} to {} of {} were", reached + 1, step.tick - 1, check.timeline());
    const std::string_view on_client = track.replay_reach() ? kUnlessInterleaved : "";
    check.report(kInfo, Report{.seq = step.seq,
                               .time = step.time,
                               .about = about_tick(reached + 1),
                               .concerns = {.variant = track.is_server() ? "server" : ""},
                               .message = passed + " passed over",
                               .evidence = {head->seq},
                               .unless = track.is_server() ? kUnlessLossy : on_client});
  }
};

struct ConfirmedReopened {
  static constexpr RuleInfo kInfo{
      .name = "confirmed-reopened",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .judges = Judges::ticks,
      .fires_when =
          "A tick that was confirmed was simulated again, or confirmation went backwards. It also fires when "
          "a server simulates a tick again on top of its latest result.",
      .cause =
          "a replay starts at the confirmed tick and not after it, or a late or repeated packet was taken "
          "for news",
      .help =
          "replay from the tick after the confirmed one, ignore packets that are out of date, and start a "
          "new timeline after a reconnect; a peer confirms a tick only after the rollback that its inputs "
          "cause",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"alice","type":"tick_confirmed","timeline":"hero","tick":1,"state":{"x":1}}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":1},"after":{"x":2}}
)"};

  using Hears = List<Step, Confirmation>;

  static bool applies(const TrackCheck& check) {
    return check.is_orderly() && !(check.track.is_server() && check.status.traits.rewinds);
  }

  static std::string_view unless(const TrackCheck& check) {
    return check.track.is_server() ? kUnlessRewinds : kUnlessInterleaved;
  }

  static void on(TrackCheck& check, const Step& step) {
    const Track& track = check.track;
    const bool reopens = track.would_reopen(step.tick);
    if (!applies(check) || (!reopens && !track.applies_twice(step))) return;
    const TickSteps* earlier = track.steps_of(step.tick);
    check.report(kInfo,
                 Report{.seq = step.seq,
                        .time = step.time,
                        .about = about_tick(step.tick),
                        .concerns = {.variant = reopens ? "" : "applied_twice"},
                        .message = fmt::format(
                            "tick {} of {} was simulated again {}", step.tick, check.timeline(),
                            reopens ? "after it was final" : "without going back, so its input counts twice"),
                        .evidence = {earlier != nullptr ? earlier->latest.seq : 0,
                                     reopens ? track.confirmed()->seq : track.head()->seq},
                        .unless = unless(check)});
  }

  static void on(TrackCheck& check, const Confirmation& confirmation) {
    const Confirmation* highest = check.track.confirmed();
    if (!applies(check) || highest == nullptr || confirmation.tick >= highest->tick) return;
    check.report(kInfo,
                 Report{.seq = confirmation.seq,
                        .time = confirmation.time,
                        .about = about_tick(confirmation.tick),
                        .concerns = {.variant = "went_back"},
                        .message = fmt::format("the confirmation of {} went back from tick {} to tick {}",
                                               check.timeline(), highest->tick, confirmation.tick),
                        .evidence = {highest->seq},
                        .unless = unless(check)});
  }
};

struct WrongAck {
  static constexpr RuleInfo kInfo{
      .name = "wrong-ack",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .judges = Judges::ticks,
      .fires_when =
          "A server acknowledged a tick other than the last that it simulated. Before its first step it may "
          "acknowledge any.",
      .cause =
          "the acknowledgement counts inputs that were received or that came before, and not those that the "
          "state holds",
      .help = "send the tick of the last input that was applied, together with the state that it gave",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"server","type":"tick_simulated","timeline":"hero","tick":2,"input":"right","before":{"x":1},"after":{"x":2}}
{"source":"server","type":"tick_confirmed","timeline":"hero","tick":1}
)"};

  using Hears = List<Confirmation>;

  static void on(TrackCheck& check, const Confirmation& ack) {
    const Step* head = check.track.head();
    if (!check.track.is_server() || head == nullptr || ack.tick == head->tick) return;
    // The server has given up on the inputs in between.
    if (ack.tick > head->tick && check.status.traits.lossy_inputs) return;
    check.report(kInfo, Report{.seq = ack.seq,
                               .time = ack.time,
                               .about = about_tick(ack.tick),
                               .concerns = {.variant = ack.tick < head->tick ? "behind" : "ahead"},
                               .message = fmt::format(
                                   "tick {} of {} was acknowledged, but the last to be simulated was tick {}",
                                   ack.tick, check.timeline(), head->tick),
                               .evidence = {head->seq},
                               .state = ack.tick < head->tick
                                            ? "the client will replay inputs that the state already holds"
                                            : "the client will drop inputs that the state does not hold",
                               .unless = ack.tick > head->tick ? kUnlessLossy : ""});
  }
};

using OrderRules = List<TickSkipped, ConfirmedReopened, WrongAck>;

}  // namespace hindsight::replay::ticks

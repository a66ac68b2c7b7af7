#pragma once

#include "replay/ticks/rules/rule.hpp"

// Rules on going back: from which state, when, and how far the replay gets.
namespace hindsight::replay::ticks {

struct WrongRestore {
  static constexpr RuleInfo kInfo{
      .name = "wrong-restore",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .judges = Judges::ticks,
      .fires_when =
          "A client's step began from neither the confirmed state nor the latest result of the tick before. "
          "A server is not held to this, since other players change its state between two ticks.",
      .cause =
          "loading a state leaves part of it out or takes another tick's, or something changes the state "
          "between two steps",
      .help =
          "save and load everything that a step changes, and record a state that comes from the server in "
          "tick_confirmed",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":2,"input":"right","before":{"x":1},"after":{"x":2}}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":2,"input":"right","before":{"x":2},"after":{"x":3}}
)"};

  using Hears = List<Step>;

  // The latest step of the tick before. Null if it is not known, or a reopened tick may have replaced it.
  static const Step* step_before(const Track& track, Tick tick) {
    if (track.head()->tick == tick - 1) return track.head();
    const TickSteps* steps = track.would_reopen(tick) ? nullptr : track.steps_of(tick - 1);
    return steps != nullptr ? &steps->latest : nullptr;
  }

  static void on(TrackCheck& check, const Step& step) {
    const Track& track = check.track;
    if (track.is_server() || !check.is_orderly() || step.tick == 0 || track.is_interrupted()) return;
    const Confirmation* confirmed = track.confirmed();
    const bool has_state = confirmed != nullptr && confirmed->state;
    const bool follows_state = has_state && confirmed->tick == step.tick - 1;
    if (follows_state && step.before == confirmed->state) return;
    const Step* previous = track.head() != nullptr ? step_before(track, step.tick) : nullptr;
    if (previous != nullptr ? step.before == previous->after : !follows_state) return;
    const bool took_state = has_state && step.before == confirmed->state;
    const std::string_view origin = follows_state ? "the confirmed state" : "the result";
    check.report(
        kInfo,
        blaming_field(
            {.seq = step.seq,
             .time = step.time,
             .about = about_tick(step.tick),
             .concerns = {.variant = took_state ? "other_tick" : ""},
             .message = fmt::format("tick {} of {} did not begin from {} of tick {}", step.tick,
                                    check.timeline(), origin, step.tick - 1),
             .evidence = {follows_state ? 0 : previous->seq,
                          follows_state || took_state ? confirmed->seq : 0},
             .cause =
                 took_state ? "the replay begins at another tick than the one after the confirmed state" : "",
             .unless = kUnlessInterleaved},
            fmt::format("its start against {}", origin), step.before,
            follows_state ? confirmed->state : previous->after));
  }
};

struct MissedCorrection {
  static constexpr RuleInfo kInfo{
      .name = "missed-correction",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .judges = Judges::ticks,
      .uses_frames = true,
      .fires_when =
          "A confirmed state differed from the prediction, later ticks were built on that prediction, "
          "and the frame ended with no replay from the confirmed state.",
      .cause =
          "the client's test for a misprediction leaves out a field, or it takes the server's state and does "
          "not replay",
      .help =
          "compare the whole state, and on a difference load the server's and simulate every later tick "
          "again in the same frame",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":2,"input":"right","before":{"x":1},"after":{"x":2}}
{"source":"alice","type":"tick_confirmed","timeline":"hero","tick":1,"state":{"x":-5}}
{"source":"alice","type":"source_stopped"}
)"};

  using Hears = List<Confirmation, Step, fact::FrameEnded>;

  // A correction that is owed in this frame.
  struct Owed {
    Confirmation confirmation{};
    Step next{};  // Of the tick after the confirmed one.
    Seq predicted = 0;
  };
  std::optional<Owed> owed;

  static bool applies(const TrackCheck& check) {
    return !check.track.is_server() && check.is_orderly() && !check.status.traits.tolerates_error;
  }

  void on(TrackCheck& check, const Confirmation& confirmation) {
    const Track& track = check.track;
    const Confirmation* highest = track.confirmed();
    if (!applies(check)) return;
    const bool is_repeat = highest != nullptr && confirmation.tick == highest->tick;
    if ((highest != nullptr && confirmation.tick < highest->tick) || (is_repeat && !confirmation.state))
      return;
    owed.reset();
    // In the middle of a replay, the later ticks are about to be simulated again anyway.
    if (!confirmation.state || track.head() == nullptr || track.head()->tick <= confirmation.tick) return;
    const TickSteps* next = track.open(confirmation.tick + 1);
    const TickSteps* predicted = track.open(confirmation.tick);
    if (next == nullptr || next->latest.before == confirmation.state) return;
    if (predicted != nullptr && predicted->latest.after == confirmation.state) return;
    owed = {confirmation, next->latest, predicted != nullptr ? predicted->latest.seq : 0};
  }

  // With no later ticks when a correction came, it is the next new tick that must begin from it.
  void on_new_tick(const TrackCheck& check, const Step& step) {
    const Confirmation* confirmed = check.track.confirmed();
    const Step* head = check.track.head();
    if (owed || !applies(check) || confirmed == nullptr || !confirmed->state || head == nullptr) return;
    if (head->tick != confirmed->tick || step.tick - 1 != head->tick) return;
    if (step.before == head->after && step.before != confirmed->state) owed = {*confirmed, step, head->seq};
  }

  void on(TrackCheck& check, const Step& step) {
    if (step.tick > check.track.newest()) return on_new_tick(check, step);
    if (!owed) return;
    // A replay from the prediction corrects nothing. One from anywhere else is left to wrong-restore.
    const TickSteps* earlier = step.tick > owed->confirmation.tick ? check.track.open(step.tick) : nullptr;
    const Step* head = check.track.head();
    const bool goes_on = head != nullptr && step.tick > head->tick;
    if (!goes_on && (earlier == nullptr || earlier->latest.before != step.before)) owed.reset();
  }

  void on(TrackCheck& check, const fact::FrameEnded& frame) {
    if (!owed) return;
    const Confirmation& confirmation = owed->confirmation;
    check.report(
        kInfo,
        blaming_field({.seq = confirmation.seq,
                       .time = confirmation.time,
                       .about = about_tick(confirmation.tick),
                       .message = fmt::format(
                           "tick {} of {} was corrected, and the later ticks were not replayed from it",
                           confirmation.tick, check.timeline()),
                       .evidence = {owed->predicted, owed->next.seq},
                       .frame = &frame,
                       .unless = kUnlessTolerantOrInterleaved},
                      "the prediction against the confirmed state", owed->next.before, confirmation.state));
    owed.reset();
  }
};

struct ShortReplay {
  static constexpr RuleInfo kInfo{
      .name = "short-replay",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .judges = Judges::ticks,
      .uses_frames = true,
      .fires_when = "A frame ended while a replay had not got back to the tick that it came from.",
      .cause =
          "the loop that replays stops one short, or the list of pending inputs is too small for the round "
          "trip",
      .help = "keep every input until its tick is confirmed, and replay them all in one frame",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":2,"input":"right","before":{"x":1},"after":{"x":2}}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":3,"input":"right","before":{"x":2},"after":{"x":3}}
{"source":"alice","type":"tick_confirmed","timeline":"hero","tick":1,"state":{"x":-5}}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":2,"input":"right","before":{"x":-5},"after":{"x":-4}}
{"source":"alice","type":"source_stopped"}
)"};

  using Hears = List<fact::FrameEnded>;

  static void on(TrackCheck& check, const fact::FrameEnded& frame) {
    const Track& track = check.track;
    const std::optional<Tick> reach = track.replay_reach();
    if (!reach || !check.is_orderly()) return;
    const Step& head = *track.head();
    const TickSteps* left_out = track.open(head.tick + 1);
    check.report(
        kInfo,
        Report{.seq = head.seq,
               .time = head.time,
               .about = about_tick(head.tick + 1),
               .message = fmt::format("a replay of {} stopped before tick {}, which had been simulated",
                                      check.timeline(), head.tick + 1),
               .evidence = {left_out != nullptr ? left_out->latest.seq : 0},
               .frame = &frame,
               .state = fmt::format("it is at tick {} and had been at tick {}", head.tick, *reach),
               .unless = track.is_server() ? "" : kUnlessInterleaved});
  }
};

using RollbackRules = List<WrongRestore, MissedCorrection, ShortReplay>;

}  // namespace hindsight::replay::ticks

#pragma once

#include <vector>

#include "base/containers/queue.hpp"
#include "replay/keys/rules/rule.hpp"

namespace hindsight::replay::rules {

// Rules on what the player sees and hears.

struct DuplicateCue {
  static constexpr RuleInfo kInfo{
      .name = "duplicate-cue",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .fires_when =
          "A replicated cue is executed or added that the client had predicted, in the same phase, for "
          "the same actor and key. An added one counts only while the predicted one is still on.",
      .cause = "the owner plays replicated cues without looking at their key",
      .help = "skip a replicated cue whose key this client predicted it under",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"cue_played","actor":"hero","cue":"muzzle","phase":"executed","origin":"predicted","key":1}
{"source":"alice","type":"cue_played","actor":"hero","cue":"muzzle","phase":"executed","origin":"replicated","key":1}
)"};

  using Hears = List<event::CuePlayed>;

  static bool comes_back_with_its_effect(const Check& check, const CueState& cue) {
    const SideEffect* holder = check.model().side_effects().find(cue.last_listed_by);
    return cue.listed != 0 && holder != nullptr && holder->restored != 0;
  }

  static void on(Check& check, const event::CuePlayed& played) {
    if (played.origin != Origin::replicated || played.server_key) return;
    const Issue* issue = check.keys().find(played.key);
    if (issue == nullptr) return;
    for (const PredictedCue& predicted : issue->cues) {
      if (predicted.cue != played.cue || predicted.actor != played.actor || predicted.phase != played.phase) {
        continue;
      }
      const CueState* state = check.model().find_cue(played.actor, played.cue);
      // A cue that was forgotten since its prediction had gone off.
      if (played.phase == CuePhase::added && std::max(state->removed, state->first_played) > predicted.played)
        continue;
      if (played.phase == CuePhase::added && comes_back_with_its_effect(check, *state)) continue;
      check.report(kInfo,
                   {.about = check.about(*issue),
                    .actor = played.actor,
                    .concerns = {.cue = played.cue},
                    .message = fmt::format("{} played twice under key {}: once predicted, and again when "
                                           "it was replicated",
                                           played.cue.text(), issue->key),
                    .evidence = {predicted.played}});
    }
  }
};

struct CueDropped {
  static constexpr RuleInfo kInfo{
      .name = "cue-dropped",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .uses_frames = true,
      .fires_when =
          "A cue was removed and is still off when the frame ends, although an active effect on that "
          "actor lists it.",
      .cause = "removing a predicted effect turns its cues off, even when its replicated twin has arrived",
      .help = "count the effects that hold a cue on, and remove it with the last of them",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"shield","origin":"replicated","cues":["glow"]}
{"source":"alice","type":"cue_played","actor":"hero","cue":"glow","phase":"removed","origin":"replicated"}
{"source":"alice","type":"source_stopped"}
)"};

  using Hears = List<event::CuePlayed, fact::FrameEnded>;

  struct Removal {
    Name actor{};
    Name cue{};
    Concern about{};
    Seq seq = 0;
    double time = 0;
  };
  CountedVector<Removal> this_frame;
  Purge purge;

  void on(Check& check, const event::CuePlayed& played) {
    if (played.phase != CuePhase::removed) return;
    purge.when_due(this_frame, [&](const Removal& earlier) {
      const CueState* state = check.model().find_cue(earlier.actor, earlier.cue);
      return state == nullptr || state->removed != earlier.seq;
    });
    const KeyId id = check.model().subject();
    this_frame.push_back(
        {played.actor, played.cue, check.about(0, id), check.status().seq, check.status().time});
  }

  void on(Check& check, const fact::FrameEnded& frame) {
    for (const auto& [actor, cue, about, seq, time] : this_frame) {
      const CueState* state = check.model().find_cue(actor, cue);
      if (state == nullptr || state->listed == 0 || state->added > seq || state->removed != seq) continue;
      const SideEffect* holder = check.model().side_effects().find(state->last_listed_by);
      check.report(kInfo,
                   {.seq = seq,
                    .time = time,
                    .about = about,
                    .actor = actor,
                    .concerns = {.cue = cue},
                    .context = {.effect = holder != nullptr ? holder->name : Name()},
                    .message = fmt::format("{} was turned off while {}, which lists it, is still active",
                                           cue.text(), holder != nullptr ? holder->name.text() : "an effect"),
                    .evidence = {holder != nullptr ? holder->applied : 0},
                    .frame = &frame,
                    .state = fmt::format("{} is off and should be on", cue.text())});
    }
    this_frame.clear();
  }
};

struct CueStuck {
  static constexpr RuleInfo kInfo{
      .name = "cue-stuck",
      .severity = Severity::warning,
      .needs = Needs::every_event,
      .uses_clock = true,
      .fires_when =
          "A cue that effects had listed is on, and none has listed it for more than 5 seconds "
          "(`--timeout`). A cue that is turned on later than that after the last such effect is taken to "
          "have another owner.",
      .cause =
          "the cue was added late, after its removal had run, or a path that removes the effect forgets its "
          "cues",
      .help =
          "before adding a cue, check that an effect still lists it, and remove it with the last one that "
          "does",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"burn","origin":"replicated","cues":["flames"]}
{"source":"alice","type":"cue_played","actor":"hero","cue":"flames","phase":"added","origin":"replicated"}
{"source":"alice","type":"effect_removed","handle":1,"cause":"replicated"}
{"source":"alice","type":"source_stopped","frame":360,"time":6}
)"};

  using Hears = List<fact::CueUnlisted, event::CuePlayed, fact::TimePassed>;

  // A cue that is on with nothing to list it, since that event.
  struct Loose {
    Name actor{};
    Name cue{};
    Seq seq = 0;
    double time = 0;
  };
  Queue<Loose> loose;

  static const CueState* state_if_still(const Check& check, const Loose& each) {
    const CueState* state = check.model().find_cue(each.actor, each.cue);
    const bool is_loose = state != nullptr && state->is_on() && state->listed == 0 &&
                          std::max(state->added, state->unlisted) == each.seq;
    return is_loose ? state : nullptr;
  }

  void on(Check& check, const fact::CueUnlisted& unlisted) {
    // In a source whose time never passes, nothing else would shorten the queue.
    while (!loose.empty() && state_if_still(check, loose.front()) == nullptr) loose.pop();
    if (unlisted.state.is_on())
      loose.push({unlisted.actor, unlisted.cue, check.status().seq, check.status().time});
  }

  void on(Check& check, const event::CuePlayed& played) {
    if (played.phase != CuePhase::added) return;
    const SourceStatus& now = check.status();
    const CueState& state = *check.model().find_cue(played.actor, played.cue);
    if (state.listed != 0) return;
    if (state.unlisted != 0) {
      if (!check.is_past_timeout(now.time - state.unlisted_at))
        loose.push({played.actor, played.cue, now.seq, now.time});
      return;
    }
    // An effect may have listed this cue a moment ago, on an actor that there was no room to remember.
    const std::optional<double> forgotten = check.model().forgotten_cue_unlisted_at();
    if (forgotten && now.has_clock && !check.is_past_timeout(now.time - *forgotten))
      check.skip(kInfo, "added a cue among more short-lived actors than can be remembered");
  }

  void on(Check& check, const fact::TimePassed&) {
    for (; !loose.empty(); loose.pop()) {
      const auto [actor, cue, seq, time] = loose.front();
      const CueState* state = state_if_still(check, loose.front());
      if (state == nullptr) continue;
      const double seconds = check.status().time - time;
      if (!check.is_past_timeout(seconds)) return;
      check.report(
          kInfo,
          {.actor = actor,
           .topic = cue,
           .concerns = {.cue = cue},
           .message =
               fmt::format("{} has been on for {:.1f} s with no effect that lists it", cue.text(), seconds),
           .evidence = {state->added, state->unlisted, state->removed > state->unlisted ? state->removed : 0},
           .state = fmt::format("{} is on and should be off", cue.text())});
    }
  }
};

using CueRules = List<DuplicateCue, CueDropped, CueStuck>;

}  // namespace hindsight::replay::rules

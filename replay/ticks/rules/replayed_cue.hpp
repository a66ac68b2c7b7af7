#pragma once

#include <array>

#include "base/containers/queue.hpp"
#include "replay/ticks/rules/rule.hpp"

namespace hindsight::replay::ticks {

// Each source has one copy of this rule, for all its timelines.
struct ReplayedCue {
  static constexpr RuleInfo kInfo{
      .name = "replayed-cue",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .judges = Judges::ticks,
      .fires_when =
          "One source played a tick's cue twice, in the same phase and for the same actor. A cue may be "
          "played again once it has been taken back, by a `removed` of the same tick or of none.",
      .cause = "the step plays its sounds and effects again when it is replayed",
      .help = "remember which cues each tick has played, and play only new ones in a replay",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"alice","type":"cue_played","actor":"hero","cue":"jump","phase":"executed","origin":"predicted","timeline":"hero","tick":1}
{"source":"alice","type":"tick_simulated","timeline":"hero","tick":1,"input":"right","before":{"x":0},"after":{"x":1}}
{"source":"alice","type":"cue_played","actor":"hero","cue":"jump","phase":"executed","origin":"predicted","timeline":"hero","tick":1}
)"};

  static constexpr std::size_t kRemembered = 16384;

  void on(FirstFindings& findings, const SourceStatus& status, const event::CuePlayed& played) {
    const Seq seq = status.seq;
    const NameTuple cue{.second = played.actor, .third = played.cue};
    if (!played.tick || !played.timeline) {
      Latest* known = played.phase == CuePhase::removed ? find_in(latest_, cue) : nullptr;
      if (known != nullptr) known->taken_back = seq;
      return;
    }
    const Tick tick = *played.tick;
    Phases& phases = remember({played.timeline, played.actor, played.cue, static_cast<std::int64_t>(tick)});
    Latest& latest = latest_[cue];
    const Seq earlier = std::exchange(phases[static_cast<std::size_t>(played.phase)], seq);
    const Seq undone = played.phase == CuePhase::removed
                           ? latest.played
                           : std::max(latest.taken_back, phases[static_cast<std::size_t>(CuePhase::removed)]);
    latest.heard = seq;
    if (played.phase != CuePhase::removed) latest.played = seq;
    if (earlier <= undone) return;
    findings.add_parting(kInfo, played.timeline, played.cue, [&] {
      return Report{.seq = seq,
                    .time = status.time,
                    .about = about_tick(tick),
                    .actor = played.actor,
                    .concerns = {.cue = played.cue},
                    .message = fmt::format("{} played twice for tick {} of {}", played.cue.text(), tick,
                                           played.timeline.text()),
                    .evidence = {earlier}};
    });
  }

 private:
  // The latest event in each phase, of one cue of one tick.
  using Phases = std::array<Seq, 3>;

  // The latest events of an actor's cue, at any tick.
  struct Latest {
    Seq heard = 0;
    Seq played = 0;
    Seq taken_back = 0;
  };

  Phases& remember(const NameTuple& cue) {
    if (Phases* known = find_in(played_, cue)) return *known;
    if (order_.size() == kRemembered) forget_oldest();
    order_.push(cue);
    return played_[cue];
  }

  void forget_oldest() {
    const NameTuple oldest = order_.front();
    order_.pop();
    const NameTuple cue{.second = oldest.second, .third = oldest.third};
    const Latest* latest = find_in(latest_, cue);
    if (latest != nullptr && latest->heard == std::ranges::max(played_.at(oldest))) latest_.erase(cue);
    played_.erase(oldest);
  }

  TupleMap<Phases> played_;  // By timeline, actor, cue and tick.
  Queue<NameTuple> order_;
  TupleMap<Latest> latest_;
};

}  // namespace hindsight::replay::ticks

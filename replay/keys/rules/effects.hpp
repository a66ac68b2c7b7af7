#pragma once

#include <algorithm>
#include <vector>

#include "replay/keys/rules/rule.hpp"

// Rules on effects, their cues, and the state that they add up to.
namespace hindsight::replay::rules {

struct UnpredictableEffect {
  static constexpr RuleInfo kInfo{
      .name = "unpredictable-effect",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .fires_when =
          "A client predicts damage, a periodic effect, or the removal of one of the server's effects.",
      .cause = "code that both sides run applies or removes the effect without asking which side it is on",
      .help = "leave it to the server; to feel a removal at once, predict an effect that cancels the other",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"effect_applied","handle":1,"actor":"ogre","effect":"hit","origin":"predicted","key":1,"damage":true}
)"};

  static bool forbids(const event::EffectApplied& effect) {
    return effect.damage || effect.period.value_or(0) > 0;
  }

  static void on(Check& check, const fact::Predicted& predicted) {
    const event::EffectApplied* effect = predicted.effect;
    if (effect == nullptr || !forbids(*effect)) return;
    check.report(
        kInfo, {.about = predicted.issue != nullptr ? check.about(*predicted.issue) : Concern(),
                .actor = effect->actor,
                .message = fmt::format("{} was predicted, but it {}, which only the server may apply",
                                       effect->effect.text(), effect->damage ? "is damage" : "is periodic")});
  }

  static void on(Check& check, const fact::Removed& removed) {
    const SideEffect* target = removed.target;
    if (removed.cause != RemovalCause::predicted || check.status().is_server()) return;
    if (target != nullptr && target->origin == Origin::predicted) return;
    check.report(kInfo,
                 {.actor = target != nullptr ? target->actor : Name(),
                  .message = fmt::format("the client removed {} ahead of the server, which cannot be undone",
                                         target != nullptr ? target->name.text() : "an effect"),
                  .evidence = {target != nullptr ? target->applied : 0}});
  }
};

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

  static void on(Check& check, const event::CuePlayed& played) {
    if (played.origin != Origin::replicated || played.server_key) return;
    const Issue* issue = check.keys().find(played.key);
    if (issue == nullptr) return;
    for (const PredictedCue& predicted : issue->cues) {
      if (predicted.cue != played.cue || predicted.actor != played.actor || predicted.phase != played.phase) {
        continue;
      }
      if (played.phase == CuePhase::added &&
          check.model().actors().at(played.actor).cues.at(played.cue).removed > predicted.played) {
        continue;
      }
      check.report(kInfo,
                   {.about = check.about(*issue),
                    .actor = played.actor,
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

  struct Removal {
    Name actor{};
    Name cue{};
    Concern about{};
    Seq seq = 0;
  };
  std::vector<Removal> this_frame;

  void on(Check& check, const event::CuePlayed& played) {
    if (played.phase != CuePhase::removed) return;
    const KeyId id = check.model().subject();
    this_frame.push_back({played.actor, played.cue, check.about(0, id), check.status().seq});
  }

  void on(Check& check, const fact::FrameEnded& frame) {
    for (const auto& [actor, cue, about, seq] : this_frame) {
      const CueState& state = check.model().actors().at(actor).cues.at(cue);
      if (state.listed == 0 || state.added > seq || state.removed != seq) continue;
      const SideEffect* holder = check.model().side_effects().find(state.last_listed_by);
      check.report(kInfo,
                   {.seq = seq,
                    .about = about,
                    .actor = actor,
                    .message = fmt::format("{} was turned off while {}, which lists it, is still active",
                                           cue.text(), holder != nullptr ? holder->name.text() : "an effect"),
                    .evidence = {holder != nullptr ? holder->applied : 0},
                    .frame = &frame,
                    .state = fmt::format("{} is off and should be on", cue.text())});
    }
    this_frame.clear();
  }
};

struct StateMismatch {
  static constexpr RuleInfo kInfo{
      .name = "state-mismatch",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when =
          "What the game observes differs from the state that its own events add up to. It is reported "
          "once for each attribute of an actor, and once for its tags. An attribute whose base was never "
          "recorded is not compared.",
      .cause = "the game changed a value without recording it, or recorded a change that it did not make",
      .help =
          "make every change through an effect or a recorded base, and recompute when an effect is removed",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"attribute_changed","actor":"hero","attribute":"mana","base":100}
{"source":"alice","type":"state_observed","actor":"hero","attributes":{"mana":90}}
)"};

  TupleMap<bool> reported;  // By actor and attribute, which is absent for the tags.
  std::vector<Name> observed_tags;

  void on(Check& check, const event::StateObserved& observed) {
    const Actor* actor = find_in(check.model().actors(), observed.actor);
    for (const AttributeValue& seen : observed.attributes) {
      const Attribute* rebuilt = actor != nullptr ? find_in(actor->attributes, seen.attribute) : nullptr;
      if (rebuilt == nullptr || !rebuilt->known() || values_agree(rebuilt->current(), seen.value)) continue;
      if (!reported.try_emplace({observed.actor, seen.attribute}).second) continue;
      check.report(kInfo, {.actor = observed.actor,
                           .topic = seen.attribute,
                           .message = fmt::format("the game has {} at {}, but its events add up to {}",
                                                  seen.attribute.text(), number_text(seen.value),
                                                  number_text(rebuilt->current())),
                           .evidence = {rebuilt->changed()}});
    }
    if (observed.tags) compare_tags(check, observed, actor);
  }

  void compare_tags(Check& check, const event::StateObserved& observed, const Actor* actor) {
    observed_tags.assign(observed.tags->begin(), observed.tags->end());
    make_set(observed_tags);
    const auto has = [&](Name tag) { return actor->tags().contains(tag); };
    const std::size_t count = actor != nullptr ? actor->tags().size() : 0;
    if (observed_tags.size() == count && std::all_of(observed_tags.begin(), observed_tags.end(), has)) return;
    if (!reported.try_emplace({observed.actor}).second) return;

    std::vector<Name> rebuilt;
    if (actor != nullptr) {
      for (const auto& entry : actor->tags()) rebuilt.push_back(entry.first);
    }
    check.report(kInfo, {.actor = observed.actor,
                         .message = fmt::format("the game has the tags {}, but its events add up to {}",
                                                set_text(observed_tags), set_text(rebuilt)),
                         .evidence = {actor != nullptr ? actor->tags_changed() : 0}});
  }
};

using EffectRules = List<UnpredictableEffect, DuplicateCue, CueDropped, StateMismatch>;

}  // namespace hindsight::replay::rules

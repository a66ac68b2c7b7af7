#pragma once

#include <algorithm>
#include <vector>

#include "replay/keys/rules/rule.hpp"

// Rules on effects, and the state that they add up to.
namespace hindsight::replay::rules {

struct UnpredictableEffect {
  static constexpr RuleInfo kInfo{
      .name = "unpredictable-effect",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .fires_when =
          "A client predicts damage or a periodic effect, or removes one of the server's effects ahead of "
          "the server and gives no `key`.",
      .cause = "code that both sides run applies or removes the effect without asking which side it is on",
      .help =
          "leave it to the server; to feel a removal at once, give it the `key` whose rejection brings the "
          "effect back, or predict an effect that cancels the other",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"effect_applied","handle":1,"actor":"ogre","effect":"hit","origin":"predicted","key":1,"damage":true}
)"};

  using Hears = List<fact::Predicted, fact::Removed>;

  static bool forbids(const event::EffectApplied& effect) {
    return effect.damage || effect.period.value_or(0) > 0;
  }

  static void on(Check& check, const fact::Predicted& predicted) {
    const event::EffectApplied* effect = predicted.effect;
    if (effect == nullptr || !forbids(*effect)) return;
    check.report(
        kInfo, {.about = predicted.issue != nullptr ? check.about(*predicted.issue) : Concern(),
                .actor = effect->actor,
                .concerns = {.effect = effect->effect},
                .message = fmt::format("{} was predicted, but it {}, which only the server may apply",
                                       effect->effect.text(), effect->damage ? "is damage" : "is periodic")});
  }

  static void on(Check& check, const fact::Removed& removed) {
    const SideEffect* target = removed.target;
    if (removed.cause != RemovalCause::predicted || check.status().is_server()) return;
    if (target != nullptr && target->origin == Origin::predicted && !target->is_stack) return;
    if (const Absence* absence = check.model().absences().find(removed.handle)) target = &absence->effect;
    check.report(kInfo,
                 {.actor = target != nullptr ? target->actor : Name(),
                  .concerns = {.effect = target != nullptr ? target->name : Name(), .variant = "removal"},
                  .message = fmt::format("the client removed {} ahead of the server, which cannot be undone",
                                         target != nullptr ? target->name.text() : "an effect"),
                  .evidence = {target != nullptr ? target->applied : 0}});
  }
};

struct StateMismatch {
  static constexpr RuleInfo kInfo{
      .name = "state-mismatch",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when =
          "What the game observes differs from the state that its own events add up to. It is reported "
          "once for an attribute of an actor, or for its tags, and again if the two have agreed in between. "
          "An attribute whose base was never "
          "recorded is not compared.",
      .cause = "the game changed a value without recording it, or recorded a change that it did not make",
      .help =
          "make every change through an effect or a recorded base, and recompute when an effect is removed",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"attribute_changed","actor":"hero","attribute":"mana","base":100}
{"source":"alice","type":"state_observed","actor":"hero","attributes":{"mana":90}}
)"};

  using Hears = List<event::ActorDestroyed, event::WorldEnded, event::StateObserved>;

  NameMap<SmallVector<Name, 2>> differing;  // For each actor: attributes, and an absent name for its tags.
  std::vector<Name> observed_tags;

  void on(Check&, const event::ActorDestroyed& destroyed) { differing.erase(destroyed.actor); }
  void on(Check&, const event::WorldEnded& ended) {
    if (!ended.client) differing = {};
  }

  // Notes whether the two differ now. Returns whether they do, and did not when they were last compared.
  bool begins_to_differ(Name actor, Name topic, bool differs) {
    if (!differs && !differing.contains(actor)) return false;
    SmallVector<Name, 2>& topics = differing[actor];
    const auto known = std::find(topics.begin(), topics.end(), topic);
    const bool differed = known != topics.end();
    if (differs && !differed) topics.push_back(topic);
    if (!differs && differed) topics.erase(known);
    if (topics.empty()) differing.erase(actor);
    return differs && !differed;
  }

  void on(Check& check, const event::StateObserved& observed) {
    const Actor* actor = check.model().find_actor(observed.actor);
    for (const AttributeValue& seen : observed.attributes) {
      const Attribute* rebuilt = actor != nullptr ? find_in(actor->attributes, seen.attribute) : nullptr;
      if (rebuilt == nullptr || !rebuilt->known()) continue;
      if (!begins_to_differ(observed.actor, seen.attribute, !values_agree(rebuilt->current(), seen.value)))
        continue;
      const bool newest_would_agree = !check.status().traits.newest_override_wins &&
                                      values_agree(rebuilt->current_by_last_override(), seen.value);
      check.report(kInfo, {.actor = observed.actor,
                           .topic = seen.attribute,
                           .concerns = {.attribute = seen.attribute},
                           .message = fmt::format("the game has {} at {}, but its events add up to {}",
                                                  seen.attribute.text(), number_text(seen.value),
                                                  number_text(rebuilt->current())),
                           .evidence = {rebuilt->changed()},
                           .unless = newest_would_agree ? kUnlessNewestWins : ""});
    }
    if (observed.tags) compare_tags(check, observed, actor);
  }

  void compare_tags(Check& check, const event::StateObserved& observed, const Actor* actor) {
    observed_tags.assign(observed.tags->begin(), observed.tags->end());
    make_set(observed_tags);
    const auto has = [&](Name tag) { return actor->tags().contains(tag); };
    const std::size_t count = actor != nullptr ? actor->tags().size() : 0;
    const bool agree = observed_tags.size() == count && std::ranges::all_of(observed_tags, has);
    if (!begins_to_differ(observed.actor, {}, !agree)) return;

    std::vector<Name> rebuilt;
    if (actor != nullptr) {
      for (const auto& entry : actor->tags()) rebuilt.push_back(entry.first);
    }
    check.report(kInfo, {.actor = observed.actor,
                         .concerns = {.tag = first_in_only_one(observed_tags, rebuilt)},
                         .message = fmt::format("the game has the tags {}, but its events add up to {}",
                                                set_text(observed_tags), set_text(rebuilt)),
                         .evidence = {actor != nullptr ? actor->tags_changed() : 0}});
  }
};

struct EarlyExpiry {
  static constexpr RuleInfo kInfo{
      .name = "early-expiry",
      .severity = Severity::warning,
      .needs = Needs::every_event,
      .uses_clock = true,
      .fires_when =
          "An effect `expired` sooner than its `duration` by more than a fifth and by more than half a "
          "second. A replicated one counts only if it is under one of the client's keys, and then from when "
          "that was issued.",
      .cause = "its timer started from another machine's clock, or runs on two ticks at once",
      .help = "time an effect on one clock, and restate it whenever its duration changes",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"effect_applied","handle":1,"actor":"hero","effect":"cooldown","origin":"authority","duration":5}
{"source":"server","type":"effect_removed","handle":1,"cause":"expired","frame":120,"time":2}
)"};

  using Hears = List<fact::Removed>;

  static void on(Check& check, const fact::Removed& removed) {
    if (removed.cause != RemovalCause::expired || removed.target == nullptr) return;
    const SideEffect& effect = *removed.target;
    const double lasted = check.status().time - effect.term.start;
    if (lasted < 0 || effect.term.seconds - lasted <= std::max(0.5, effect.term.seconds / 5) + 1e-6) return;
    if (!check.status().has_clock) return check.skip(kInfo, kNoClock, 0);
    check.report(kInfo, {.about = check.about(0, effect.key_id),
                         .actor = effect.actor,
                         .concerns = effect.concerns(),
                         .message = fmt::format("{} expired after {:.2f} s, though it should last {} s",
                                                effect.name.text(), lasted, number_text(effect.term.seconds)),
                         .evidence = {effect.applied}});
  }
};

using EffectRules = List<UnpredictableEffect, StateMismatch, EarlyExpiry>;

}  // namespace hindsight::replay::rules

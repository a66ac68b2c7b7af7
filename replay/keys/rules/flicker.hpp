#pragma once

#include <optional>

#include "replay/keys/rules/rule.hpp"
#include "replay/keys/rules/wrong_rollbacks.hpp"

namespace hindsight::replay::rules {

// The server's copy of a prediction comes either as an effect of the same name or as an attribute's value, so
// both are followed.
class Flicker {
 public:
  static constexpr RuleInfo kInfo{
      .name = "flicker",
      .severity = Severity::warning,
      .needs = Needs::every_event,
      .uses_frames = true,
      .fires_when =
          "A predicted effect goes away without being rejected, and in a later frame the server's copy "
          "brings it back, with no newer prediction of it between. The copy is the same effect under the "
          "same key or, within a second of a rollback, the same effect with no key or the value that the "
          "prediction had shown. For a value whose key was not confirmed, that is half a second. A value "
          "counts only while no other prediction of it is live.",
      .cause = "the acknowledgement overtook the state that it stands for",
      .help = "send an acknowledgement with its state, or keep the prediction until that state has come",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"attribute_changed","actor":"hero","attribute":"mana","base":100}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"dash_cost","origin":"predicted","key":1,"modifiers":[{"attribute":"mana","op":"add","value":-10}]}
{"source":"alice","type":"key_caught_up","key":1,"frame":6,"time":0.1}
{"source":"alice","type":"effect_removed","handle":1,"cause":"rollback"}
{"source":"alice","type":"attribute_changed","actor":"hero","attribute":"mana","base":90,"frame":9,"time":0.15}
)"};

  using Hears = List<event::ActorDestroyed, event::WorldEnded, fact::Predicted, fact::Removed,
                     event::AttributeChanged, event::EffectApplied>;

  void on(Check&, const event::ActorDestroyed& destroyed) { actors_.erase(destroyed.actor); }
  void on(Check&, const event::WorldEnded&) { actors_ = {}; }

  void on(Check& check, const fact::Predicted& predicted) {
    const SideEffect& effect = predicted.prediction;
    if (effect.is_action || predicted.issue == nullptr) return;
    purge_.when_due(actors_, [&](const auto& entry) {
      if (check.model().actors().contains(entry.first)) return false;
      if (awaits_a_copy(check.status(), entry.second))
        check.skip(kInfo, "lost a prediction among more short-lived actors than can be remembered");
      return true;
    });
    Followed& followed = actors_[effect.actor];
    followed.effects[effect.name] = {effect.is_stack ? 0 : effect.applied, effect.key, {}};
    for (const Modifier& modifier : effect.modifiers) {
      Value& value = followed.values[modifier.attribute];
      value.base = check.model().find_attribute(effect.actor, modifier.attribute)->base().value;
      value.gone.reset();
    }
  }

  void on(Check& check, const fact::Removed& removed) {
    const SideEffect* effect = removed.target;
    if (removed.issue == nullptr || removed.issue->rejected != 0 || effect->is_action || effect->is_stack)
      return;
    const Concern about = check.about(*removed.issue);
    if (removed.cause == RemovalCause::replicated || check.has_reported(EarlyRollback::kInfo, about)) return;
    Followed* followed = find_in(actors_, effect->actor);
    if (followed == nullptr) return;

    const SourceStatus& now = check.status();
    const Gone gone{about, effect->name, effect->applied, now.seq, now.frame, now.time, removed.cause};
    Shown& shown = followed->effects[effect->name];
    if (shown.predicted == effect->applied) shown.gone = gone;
    if (removed.cause != RemovalCause::rollback) return;
    for (const Modifier& modifier : effect->modifiers) {
      const Attribute& attribute = *check.model().find_attribute(effect->actor, modifier.attribute);
      const double before = attribute.current();
      const double after = attribute.current_without(*effect, modifier.attribute);
      Value& value = followed->values[modifier.attribute];
      // If the server has already moved it that way, that may have been the copy.
      const Seq moved = before > after ? value.rose : value.fell;
      if (!attribute.base().recorded || values_agree(before, after) || moved > effect->applied) continue;
      if (!value.gone || is_later(now, *value.gone)) value.first_shown = before;
      value.last_shown = before;
      value.shift = before - after;
      value.gone = gone;
    }
  }

  void on(Check& check, const event::AttributeChanged& changed) {
    Value* value = find_value(changed.actor, changed.attribute);
    if (value == nullptr) return;
    const double base = check.model().find_attribute(changed.actor, changed.attribute)->base().value;
    const double before = std::exchange(value->base, base);
    if (base == before) return;
    (base > before ? value->rose : value->fell) = check.status().seq;
    if ((base > before) == (value->shift > 0))
      return see_value(check, changed.actor, changed.attribute, *value);
    // A change the other way, such as regeneration, moves what the copy would bring it back to.
    value->first_shown += base - before;
    value->last_shown += base - before;
    if (value->gone && values_agree(check.model().find_attribute(changed.actor, changed.attribute)->current(),
                                    value->last_shown - value->shift))
      return;
    value->gone.reset();
  }

  void on(Check& check, const event::EffectApplied& applied) {
    Followed* followed = applied.origin == Origin::replicated ? find_in(actors_, applied.actor) : nullptr;
    if (followed == nullptr) return;
    // What comes back from a predicted removal is no copy of a prediction.
    const bool is_back = check.model().side_effects().find(applied.handle)->restored != 0;
    if (Shown* shown = is_back ? nullptr : find_in(followed->effects, applied.effect))
      see_copy(check, applied, *shown);
    for (const Modifier& modifier : applied.modifiers) {
      Value* value = find_in(followed->values, modifier.attribute);
      if (value == nullptr) continue;
      value->rose = value->fell = check.status().seq;
      if (is_back) value->gone.reset();
      see_value(check, applied.actor, modifier.attribute, *value);
    }
  }

 private:
  // How a prediction went away.
  struct Gone {
    Concern about;
    Name effect{};
    Seq predicted = 0;
    Seq seq = 0;
    std::uint64_t frame = 0;
    double time = 0;
    RemovalCause cause{};
  };

  // The newest prediction of one effect. `predicted` is 0 once its copy has come.
  struct Shown {
    Seq predicted = 0;
    Key key = 0;
    std::optional<Gone> gone;
  };

  // An attribute that has been predicted.
  struct Value {
    double base = 0;
    Seq rose = 0;  // The last time that the server moved it each way.
    Seq fell = 0;
    std::optional<Gone> gone;
    // Several predictions may go in one frame. This is the value before the first went, and before the last.
    double first_shown = 0;
    double last_shown = 0;
    double shift = 0;  // What the last one had added.
  };

  struct Followed {
    SmallNameMap<Shown> effects;
    SmallNameMap<Value> values;
  };

  // Whether the player can have seen it gone. With no frames, that takes as long as a frame would.
  static bool is_later(const SourceStatus& now, const Gone& gone) {
    return now.has_frames ? now.frame > gone.frame : now.time - gone.time > 0.016;
  }

  static bool is_soon(const SourceStatus& now, const Gone& gone) {
    return now.has_clock ? now.time - gone.time <= 1 + 1e-6 : now.frame - gone.frame <= 60;
  }

  static bool awaits_a_copy(const SourceStatus& now, const Followed& followed) {
    return (now.has_clock || now.has_frames) && std::ranges::any_of(followed.effects, [&](const auto& each) {
             return each.second.gone && is_soon(now, *each.second.gone);
           });
  }

  static const Issue* issue_of(const Check& check, const Gone& gone) {
    return check.keys().find(IssueRef{static_cast<Key>(gone.about.number), gone.about.life});
  }

  Value* find_value(Name actor, Name attribute) {
    Followed* followed = find_in(actors_, actor);
    return followed != nullptr ? find_in(followed->values, attribute) : nullptr;
  }

  static void see_copy(Check& check, const event::EffectApplied& copy, Shown& shown) {
    // An effect that was already there brings nothing back, and may have taken the copy in as a stack.
    if (check.model().side_effects().find(copy.handle)->is_restated) shown = {};
    if (copy.server_key || (copy.key != 0 && copy.key != shown.key)) return;
    const std::optional<Gone> gone = std::exchange(shown, {}).gone;
    const SourceStatus& now = check.status();
    if (!gone || !is_later(now, *gone)) return;
    const bool is_the_copy = copy.key != 0 ? check.about(copy.key).life == gone->about.life &&
                                                 !check.is_past_timeout(now.time - gone->time)
                                           : gone->cause == RemovalCause::rollback && is_soon(now, *gone);
    if (is_the_copy)
      report(check, copy.actor, *gone, "copy",
             fmt::format("the server's copy brought {} back", copy.effect.text()));
  }

  // Whether a prediction of the attribute is live, so that a change by the server may be the copy of that
  // one.
  static bool is_predicted(const Check& check, Name actor, Name attribute) {
    return std::ranges::any_of(check.model().side_effects().on_actor(actor), [&](const SideEffect* live) {
      return live->origin == Origin::predicted &&
             std::ranges::count(live->modifiers, attribute, &Modifier::attribute) != 0;
    });
  }

  static void see_value(Check& check, Name actor, Name attribute, Value& value) {
    const std::optional<Gone> gone = std::exchange(value.gone, {});
    if (!gone || !is_later(check.status(), *gone) || !is_soon(check.status(), *gone)) return;
    // A value alone does not show that the server agreed, so a request must have had its verdict.
    const Issue* issue = issue_of(check, *gone);
    if (issue == nullptr || issue->owed.verdicts != 0) return;
    // With no yes from the server, a later change of the same size is more likely to be chance.
    const bool confirmed = std::ranges::any_of(issue->requests, &Request::accepted);
    if (!confirmed && check.status().time - gone->time > 0.5) return;
    const double current = check.model().find_attribute(actor, attribute)->current();
    const bool is_back = values_agree(current, value.first_shown) || values_agree(current, value.last_shown);
    if (is_back && !is_predicted(check, actor, attribute)) {
      report(check, actor, *gone, "value",
             fmt::format("the server's value brought {} back to {}", attribute.text(), number_text(current)));
    }
  }

  static void report(Check& check, Name actor, const Gone& gone, std::string_view variant,
                     const std::string& how) {
    // A rejection that came after the catch-up was right to take it away.
    const Issue* issue = issue_of(check, gone);
    if (issue == nullptr || issue->rejected != 0) return;
    const bool by_rollback = gone.cause == RemovalCause::rollback;
    check.report(
        kInfo,
        {.about = gone.about,
         .actor = actor,

         // An acknowledgement that overtakes its state takes every effect with it.
         .concerns = by_rollback ? Concerns{.variant = variant} : Concerns{.effect = gone.effect},
         .context = {.effect = gone.effect},
         .message = fmt::format("{} under key {} {}, and then {}", gone.effect.text(), gone.about.number,
                                by_rollback ? "was rolled back" : "ended", how),
         .evidence = {gone.predicted, gone.seq},
         .cause = by_rollback ? "" : "the effect is shorter than the round trip, so it plays twice",
         .help =
             by_rollback ? "" : "skip the server's copy of an effect whose prediction has run its course"});
  }

  NameMap<Followed> actors_;
  Purge purge_;
};

}  // namespace hindsight::replay::rules

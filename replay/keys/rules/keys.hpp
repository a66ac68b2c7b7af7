#pragma once

#include "replay/keys/rules/rule.hpp"

// Rules on when a key may be used.
namespace hindsight::replay::rules {

struct StaleKey {
  static constexpr RuleInfo kInfo{
      .name = "stale-key",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .fires_when =
          "Something is predicted under a key that is already resolved, so nothing will ever undo it.",
      .cause = "a timer or a later task step kept the activation's key",
      .help = "open a new window for each later step, and send its key to the server",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"window_opened","key":1}
{"source":"alice","type":"key_caught_up","key":1}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"empower","origin":"predicted","key":1}
)"};

  using Hears = List<fact::PredictedStale, fact::RemovalPredicted>;

  static void on(Check& check, const fact::PredictedStale& stale) {
    report(check, stale.issue, stale.prediction.actor, stale.prediction.name.text(),
           stale.prediction.concerns());
  }

  static void on(Check& check, const fact::RemovalPredicted& removal) {
    if (!removal.issue.resolved()) return;
    const SideEffect* effect = removal.effect;
    report(check, removal.issue, effect != nullptr ? effect->actor : Name(),
           fmt::format("the removal of {}", effect != nullptr ? effect->name.text() : "an effect"),
           {.effect = effect != nullptr ? effect->name : Name(), .variant = "removal"});
  }

  static void report(Check& check, const Issue& issue, Name actor, std::string_view what,
                     const Concerns& concerns) {
    const bool caught_up = issue.resolution() == issue.caught_up;
    check.report(kInfo,
                 {.about = check.about(issue),
                  .actor = actor,
                  .concerns = concerns,
                  .message = fmt::format("{} was predicted under key {}, which had already {}, so nothing "
                                         "will undo it",
                                         what, issue.key, caught_up ? "caught up" : "been rejected"),
                  .evidence = {issue.issued, issue.resolution()}});
  }
};

struct OutsideWindow {
  static constexpr RuleInfo kInfo{
      .name = "outside-window",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .fires_when =
          "A prediction has no client key. Or, in a source that records its windows and is not "
          "partial, the key's window is not open. A predicted removal needs no open window, and nor does the "
          "effect's return.",
      .cause = "a delayed task predicts after the scope that issued its key has closed",
      .help = "open a window around the prediction, or leave this step to the server",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"window_opened","key":1}
{"source":"alice","type":"window_closed","key":1}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"trail","origin":"predicted","key":1}
)"};

  using Hears = List<fact::Predicted>;

  static void on(Check& check, const fact::Predicted& predicted) {
    const SideEffect& prediction = predicted.prediction;
    const Issue* issue = predicted.issue;
    if (issue == nullptr) {
      check.report(kInfo,
                   {.actor = prediction.actor,
                    .concerns = prediction.concerns(),
                    .message = fmt::format("{} was predicted with no client key, so nothing will undo it",
                                           prediction.name.text())});
    } else if (!issue->window_open && check.model().opens_windows() && check.can_judge(Needs::every_event)) {
      check.report(kInfo, {.about = check.about(*issue),
                           .actor = prediction.actor,
                           .concerns = prediction.concerns(),
                           .message = fmt::format(
                               "{} was predicted under key {}, whose window {}", prediction.name.text(),
                               issue->key, issue->window_closed != 0 ? "had closed" : "was never opened"),
                           .evidence = {issue->issued, issue->window_closed}});
    }
  }
};

struct KeyReused {
  static constexpr RuleInfo kInfo{
      .name = "key-reused",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when = "A key's number is issued again while its earlier issue is still waiting.",
      .cause = "the counter was reset, or there is more than one, or a key has waited for a whole lap",
      .help =
          "keep one counter for the client process, and before it is reset sweep the waiting keys or record "
          "that the world ended",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"window_opened","key":1}
)"};

  using Hears = List<fact::Reissued>;

  static void on(Check& check, const fact::Reissued& reissued) {
    const Issue& previous = reissued.previous;
    if (!previous.waiting) return;
    const Wait wait = wait_of(check.model(), previous);
    check.report(kInfo,
                 {.about = check.about(previous),
                  .actor = wait.actor,
                  .context = wait.concerns,
                  .message = fmt::format("key {} was issued again while {}", previous.key, wait.phrase),
                  .evidence = {previous.issued, wait.since},
                  .unless = trait_that_ends_wait(check, previous)});
  }
};

struct PredictionSkipped {
  static constexpr RuleInfo kInfo{
      .name = "prediction-skipped",
      .severity = Severity::warning,
      .needs = Needs::nothing,
      .fires_when =
          "The game says, with `prediction_skipped`, that it tried to predict something and could not.",
      .cause =
          "a timer or a later task step ran with no key, so the player sees its result a round trip late",
      .help =
          "open a new window for that step and send its key to the server, or leave the step to the server",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"prediction_skipped","actor":"hero","what":"heal","reason":"no_key"}
)"};

  using Hears = List<event::PredictionSkipped>;

  static void on(Check& check, const event::PredictionSkipped& skipped) {
    check.report(kInfo, {.actor = skipped.actor,
                         .concerns = {.what = skipped.what},
                         .context = {.reason = skipped.reason},
                         .message = fmt::format("{} could not be predicted{}{}", skipped.what.text(),
                                                skipped.reason ? ": " : "", skipped.reason.text())});
  }
};

using KeyRules = List<StaleKey, OutsideWindow, KeyReused, PredictionSkipped>;

}  // namespace hindsight::replay::rules

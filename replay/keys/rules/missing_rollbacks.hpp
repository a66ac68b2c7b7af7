#pragma once

#include "replay/keys/rules/rule.hpp"

// Rules on predictions that outstay their key.
namespace hindsight::replay::rules {

// Reports the predictions that fell due in a frame and are live at its end: either those that only the
// cascade made due, or all the others.
class Overdue {
 public:
  void on(Check& check, const fact::Resolved& resolved) { watch(check, resolved.issue); }

  // Undoing a chain may bring an effect back under a resolved key, and must then roll it back too.
  void on(Check& check, const fact::Restored& restored) {
    if (restored.issue.resolved()) watch(check, restored.issue);
  }

 protected:
  void report_all(Check& check, const fact::FrameEnded& frame, const RuleInfo& rule, bool by_cascade) {
    for (const auto& [ref, time] : this_frame_) {
      const Issue* issue = check.keys().find(ref);
      if (issue == nullptr) continue;
      const Absence* absence = check.model().absences().first_under(*issue);
      if (absence != nullptr && only_cascade_made_due(*issue, UndoOn::resolve) == by_cascade)
        report_absence(check, frame, rule, *issue, time, *absence);
      if (const SideEffect* stuck = find_stuck(check, *issue, by_cascade))
        report(check, frame, rule, *issue, time, *stuck);
      if (issue->rejected != 0 && issue->rejected_itself != by_cascade)
        report_stacks(check, frame, rule, *issue, time);
    }
    this_frame_.clear();
  }

 private:
  struct Due {
    IssueRef issue;
    double time = 0;
  };

  void watch(const Check& check, const Issue& issue) {
    purge_.when_due(this_frame_, [&](const Due& due) { return check.keys().find(due.issue) == nullptr; });
    if (!issue.predictions.empty() || !issue.stacks.empty() || issue.owed.undos_on_resolve != 0)
      this_frame_.push_back({issue.ref(), check.status().time});
  }

  static bool only_cascade_made_due(const Issue& issue, UndoOn undo_on) {
    return !issue.rejected_itself && (undo_on == UndoOn::reject || issue.caught_up == 0);
  }

  // The oldest, except that an `undo_on: reject` action comes last, since it may earn only a warning.
  static const SideEffect* find_stuck(const Check& check, const Issue& issue, bool by_cascade) {
    for (const UndoOn undo_on : {UndoOn::resolve, UndoOn::reject}) {
      if (!issue.is_due(undo_on) || only_cascade_made_due(issue, undo_on) != by_cascade) continue;
      for (const Handle handle : issue.predictions) {
        const SideEffect* live = check.model().live_prediction(issue, handle);
        if (live != nullptr && live->undo_on == undo_on) return live;
      }
    }
    return nullptr;
  }

  static void report(Check& check, const fact::FrameEnded& frame, const RuleInfo& rule, const Issue& issue,
                     double time, const SideEffect& stuck) {
    const bool by_cascade = only_cascade_made_due(issue, stuck.undo_on);
    const bool by_rejection = by_cascade || issue.rejected_itself;
    const bool rejected_late =
        stuck.undo_on == UndoOn::reject && issue.caught_up != 0 && issue.caught_up < issue.rejected;
    const bool is_excused = rejected_late && !check.strict();
    check.report(rule, {.seq = by_rejection ? issue.rejected : issue.caught_up,
                        .time = time,
                        .about = check.about(issue),
                        .actor = stuck.actor,
                        .concerns = stuck.concerns(is_excused ? "after_catch_up" : ""),
                        .message = fmt::format("{} is still {} after {}key {} {}", stuck.name.text(),
                                               stuck.is_action ? "running" : "applied",
                                               by_cascade ? "an ancestor of " : "", issue.key,
                                               by_rejection ? "was rejected" : "caught up"),
                        .evidence = {by_cascade ? issue.issued : 0, stuck.applied, stuck.restored,
                                     rejected_late ? issue.caught_up : 0},
                        .frame = &frame,
                        .state = harm_of(check.model(), stuck),
                        .severity = is_excused ? Severity::warning : Severity::error});
  }

  static void report_absence(Check& check, const fact::FrameEnded& frame, const RuleInfo& rule,
                             const Issue& issue, double time, const Absence& stuck) {
    const bool by_cascade = only_cascade_made_due(issue, UndoOn::resolve);
    const bool by_rejection = by_cascade || issue.rejected_itself;
    check.report(
        rule, {.seq = by_rejection ? issue.rejected : issue.caught_up,
               .time = time,
               .about = check.about(issue),
               .actor = stuck.effect.actor,
               .concerns = stuck.effect.concerns("removal"),
               .message = fmt::format("{} is still removed after {}key {} {}", stuck.effect.name.text(),
                                      by_cascade ? "an ancestor of " : "", issue.key,
                                      by_rejection ? "was rejected" : "caught up"),
               .evidence = {by_cascade ? issue.issued : 0, stuck.effect.applied, stuck.removed},
               .frame = &frame,
               .state = harm_of(stuck),
               .help = by_cascade ? ""
                                  : "when the key resolves, apply the effect again under its handle or, if "
                                    "the server removed it too, remove it with the cause `replicated`"});
  }

  // A rejected stack is put right by the server's word on the effect, or by any restatement since the
  // rejection.
  static void report_stacks(Check& check, const fact::FrameEnded& frame, const RuleInfo& rule,
                            const Issue& issue, double time) {
    for (const Stack& stack : issue.stacks) {
      const SideEffect* effect = check.model().side_effects().find(stack.handle);
      if (effect == nullptr || effect->replicated > stack.predicted || effect->applied > issue.rejected)
        continue;
      if (!effect->is_restated) continue;
      // An effect that has come back under a later key was restated by that.
      if (effect->restored > issue.rejected && effect->applied != stack.predicted) continue;
      const bool rejected_late = issue.caught_up != 0 && issue.caught_up < issue.rejected;
      const bool is_excused = rejected_late && !check.strict();
      check.report(
          rule, {.seq = issue.rejected,
                 .time = time,
                 .about = check.about(issue),
                 .actor = effect->actor,
                 .concerns = effect->concerns(is_excused ? "stack_after_catch_up" : "stack"),
                 .message = fmt::format("{} still has the stack predicted under key {}, which was rejected",
                                        effect->name.text(), issue.key),
                 .evidence = {effect->replicated, stack.predicted},
                 .frame = &frame,
                 .state = fmt::format("{} should have been restated without it", effect->name.text()),
                 .severity = is_excused ? Severity::warning : Severity::error,
                 .help = "when the key is rejected, restate the effect without that key's part"});
    }
  }

  CountedVector<Due> this_frame_;
  Purge purge_;  // A source with no frames has one that lasts to its end.
};

struct MissingRollback : Overdue {
  static constexpr RuleInfo kInfo{
      .name = "missing-rollback",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .uses_frames = true,
      .fires_when =
          "A prediction is still live at the end of the frame in which it fell due, an effect whose removal "
          "was predicted is by then neither back nor removed for good, or a rejected prediction that "
          "was stacked on the server's effect has not been restated. Unreal skips "
          "rejection callbacks once a key has caught up, so under its profiles an `undo_on: reject` "
          "action or a stack that was rejected after catch-up earns only a warning.",
      .cause = "the undo is bound to only one of the two ways in which a key resolves, or to neither",
      .help = "bind the undo to the key's rejection as well as to its catch-up",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"dash_cost","origin":"predicted","key":1}
{"source":"alice","type":"activation_rejected","ability":"dash","key":1}
{"source":"alice","type":"source_stopped"}
)"};

  using Hears = List<fact::Resolved, fact::Restored, fact::RemovalPredicted, fact::FrameEnded>;

  using Overdue::on;
  void on(Check& check, const fact::FrameEnded& frame) { report_all(check, frame, kInfo, false); }

  static void on(Check& check, const fact::RemovalPredicted& removal) {
    if (removal.effect == nullptr)
      check.skip(kInfo, "predicted the removal of an effect that it did not have");
  }
};

struct MissingCascade : Overdue {
  static constexpr RuleInfo kInfo{
      .name = "missing-cascade",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .uses_frames = true,
      .fires_when =
          "A prediction, or a predicted removal, is still live at the end of the frame in which an ancestor "
          "of its key was "
          "rejected, and nothing else had made it due.",
      .cause = "the dependent key is not linked to its parent, so it waits for an answer of its own",
      .help = "when a key is rejected, reject every key that was derived from it",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"leap","key":1}
{"source":"alice","type":"window_opened","key":2,"parent":1}
{"source":"alice","type":"action_predicted","handle":1,"action":"slam_montage","key":2,"undo_on":"reject"}
{"source":"alice","type":"activation_rejected","ability":"leap","key":1}
{"source":"alice","type":"source_stopped"}
)"};

  using Hears = List<fact::Resolved, fact::Restored, fact::FrameEnded>;

  using Overdue::on;
  void on(Check& check, const fact::FrameEnded& frame) { report_all(check, frame, kInfo, true); }
};

using MissingRollbackRules = List<MissingRollback, MissingCascade>;

}  // namespace hindsight::replay::rules

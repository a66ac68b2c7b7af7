#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "replay/keys/rules/rule.hpp"

// Rules on rollbacks that come at the wrong time.
namespace hindsight::replay::rules {

struct EarlyRollback {
  static constexpr RuleInfo kInfo{
      .name = "early-rollback",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when =
          "A prediction is rolled back before it is due. The Unreal profiles allow that once an "
          "ancestor or descendant of its key is resolved or, for an `undo_on: reject` action, once an "
          "ancestor is rejected.",
      .cause =
          "the undo is bound to the confirmation, which can arrive before the real state does; the value "
          "flickers",
      .help = "keep a prediction until its key catches up or is rejected",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"dash_cost","origin":"predicted","key":1}
{"source":"alice","type":"activation_confirmed","ability":"dash","key":1}
{"source":"alice","type":"effect_removed","handle":1,"cause":"rollback"}
)"};

  using Hears = List<fact::Removed>;

  static void on(Check& check, const fact::Removed& removed) {
    if (removed.cause != RemovalCause::rollback || removed.issue == nullptr) return;
    const Issue& issue = *removed.issue;
    const SideEffect& target = *removed.target;
    if (issue.is_due(target.undo_on)) return;
    // An effect that was restated under a second key may still be undone for the first.
    const Issue* earlier = check.keys().find(target.earlier_issue);
    if (earlier != nullptr && earlier->resolved()) return;
    const bool only_on_reject = target.undo_on == UndoOn::reject;
    const bool unreal_allows = only_on_reject
                                   ? issue.chain.ancestor_rejected != 0
                                   : issue.chain.ancestor_resolved || issue.chain.descendant_resolved;
    if (unreal_allows && !check.strict()) return;
    check.report(
        kInfo,
        {.about = check.about(issue),
         .actor = target.actor,
         .concerns = target.concerns(),
         .message = fmt::format("{} was rolled back, but key {} had {}", target.name.text(), issue.key,
                                only_on_reject ? "not been rejected" : "neither caught up nor been rejected"),
         .evidence = {target.applied, issue.caught_up,
                      issue.requests.empty() ? 0 : issue.requests.front().answered},
         .unless = !only_on_reject && check.keys().has_newer_caught_up(issue) ? kUnlessCumulative : ""});
  }
};

struct DoubleRollback {
  static constexpr RuleInfo kInfo{
      .name = "double-rollback",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when = "Something is rolled back that is not a live prediction.",
      .cause = "the undo runs at the rejection, and again at the catch-up that follows it",
      .help = "run each undo once: unbind it from the key when it runs",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"dash_cost","origin":"predicted","key":1}
{"source":"alice","type":"key_caught_up","key":1}
{"source":"alice","type":"effect_removed","handle":1,"cause":"rollback"}
{"source":"alice","type":"effect_removed","handle":1,"cause":"rollback"}
)"};

  using Hears = List<fact::Removed>;

  // Recent endings, by handle. They serve only to say what a dead handle was.
  struct Ending {
    Handle handle = 0;
    Name name{};
    Name actor{};
    Concern about{};
    Seq applied = 0;
    Seq ended = 0;
    bool is_action = false;
  };
  static constexpr std::size_t kRemembered = 251;
  CountedVector<Ending> endings;

  void on(Check& check, const fact::Removed& removed) {
    const SideEffect* target = removed.target;
    if (target != nullptr && (target->origin == Origin::predicted || target->is_stack)) {
      endings.resize(kRemembered);
      const Concern about = removed.issue != nullptr ? check.about(*removed.issue) : Concern();
      endings[removed.handle % kRemembered] = {removed.handle,  target->name,       target->actor,    about,
                                               target->applied, check.status().seq, target->is_action};
    } else if (removed.cause == RemovalCause::rollback) {
      check.report(kInfo, target != nullptr ? never_predicted(*target) : not_live(removed.handle));
    }
  }

  static Report never_predicted(const SideEffect& target) {
    return {.actor = target.actor,
            .concerns = target.concerns("not_predicted"),
            .message = fmt::format("{} was rolled back, but it is the server's effect and not a prediction",
                                   target.name.text()),
            .evidence = {target.applied}};
  }

  Report not_live(Handle handle) const {
    const Ending ending = endings.empty() ? Ending() : endings[handle % kRemembered];
    if (ending.ended == 0 || ending.handle != handle) {
      return {.message = fmt::format("handle {} was rolled back, but nothing live has that handle", handle)};
    }
    return {.about = ending.about,
            .actor = ending.actor,
            .concerns = ending.is_action ? Concerns{.action = ending.name} : Concerns{.effect = ending.name},
            .message = fmt::format("{} was rolled back when it was already gone", ending.name.text()),
            .evidence = {ending.applied, ending.ended}};
  }
};

struct RollbackOrder {
  static constexpr RuleInfo kInfo{
      .name = "rollback-order",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when =
          "Under the strict profile, a prediction of a rejected key is rolled back while a newer one, "
          "of that key or of a descendant, is live. A predicted removal counts as neither.",
      .cause =
          "undo actions run in the order in which they were bound, so each may undo what a later one stands "
          "on",
      .help = "undo newest first, across the whole chain",
      .example = R"({"source":"alice","type":"source_started","role":"client","profile":"strict"}
{"source":"alice","type":"action_predicted","handle":1,"action":"crouch","key":1,"undo_on":"reject"}
{"source":"alice","type":"action_predicted","handle":2,"action":"slide","key":1,"undo_on":"reject"}
{"source":"alice","type":"key_swept","key":1,"outcome":"rejected"}
{"source":"alice","type":"action_ended","handle":1,"cause":"rollback"}
)"};

  using Hears = List<fact::Removed>;

  // What is live below a rejected key, oldest first. It is gathered once, so that undoing a chain stays
  // linear.
  struct Below {
    Seq issued = 0;
    bool nothing_was_live = true;
    CountedVector<std::pair<Seq, Handle>> live;
  };
  CountedMap<Key, Below> gathered;
  std::vector<Key> to_visit;

  void on(Check& check, const fact::Removed& removed) {
    const Issue* issue = removed.issue;
    if (removed.cause != RemovalCause::rollback || issue == nullptr || issue->rejected == 0) return;
    // A game may count an effect that came back as old or as new, so it may go before the others.
    if (removed.target->is_stack || removed.target->restored != 0) return;
    if (!check.strict() || check.has_reported(kInfo, check.about(*issue))) return;
    const SideEffect* newer = check.model().side_effects().find(issue->predictions.back());
    if (newer == removed.target && issue->chain.first_child != 0) newer = newest_below(check, *issue);
    if (newer == nullptr || newer->applied <= removed.target->applied) return;
    gathered.erase(issue->key);
    check.report(kInfo,
                 {.about = check.about(*issue),
                  .actor = removed.target->actor,
                  .concerns = removed.target->concerns(),
                  .message = fmt::format("{} was rolled back before {}, which is newer and should go first",
                                         removed.target->name.text(), newer->name.text()),
                  .evidence = {removed.target->applied, newer->applied, issue->rejected}});
  }

  const SideEffect* newest_below(const Check& check, const Issue& issue) {
    if (gathered[issue.key].issued != issue.issued) gather(check, issue);
    auto& live = gathered[issue.key].live;
    for (; !live.empty(); live.pop_back()) {
      const SideEffect* prediction = check.model().side_effects().find(live.back().second);
      if (prediction != nullptr && prediction->applied == live.back().first) return prediction;
    }
    return nullptr;
  }

  void gather(const Check& check, const Issue& root) {
    Below& below = gathered[root.key];
    below = {.issued = root.issued, .live = {}};
    const Seq oldest = oldest_live(check, root);
    for (to_visit.assign(1, root.chain.first_child); !to_visit.empty();) {
      const Issue& issue = *check.keys().find(to_visit.back());
      to_visit.pop_back();
      below.nothing_was_live &= issue.predictions.empty();
      for (auto handle = issue.predictions.rbegin(); handle != issue.predictions.rend(); ++handle) {
        const SideEffect* live = check.model().live_prediction(issue, *handle);
        if (live != nullptr && live->applied < oldest) break;
        if (live != nullptr) below.live.emplace_back(live->applied, live->handle);
      }
      if (issue.chain.next_sibling != 0) to_visit.push_back(issue.chain.next_sibling);
      const Below* known = find_in(gathered, issue.key);
      const bool cleared = known != nullptr && known->issued == issue.issued && known->nothing_was_live;
      if (issue.chain.first_child != 0 && !cleared) to_visit.push_back(issue.chain.first_child);
    }
    std::sort(below.live.begin(), below.live.end());
  }

  static Seq oldest_live(const Check& check, const Issue& issue) {
    for (const Handle handle : issue.predictions) {
      if (const SideEffect* live = check.model().live_prediction(issue, handle)) return live->applied;
    }
    return 0;
  }
};

using WrongRollbackRules = List<EarlyRollback, DoubleRollback, RollbackOrder>;

}  // namespace hindsight::replay::rules

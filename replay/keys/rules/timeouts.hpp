#pragma once

#include <algorithm>

#include "replay/keys/rules/rule.hpp"

// Rules on keys that wait too long.
namespace hindsight::replay::rules {

// Waiting keys, by when their timeout began. The end of a frame looks only at the earliest.
class Timers {
 public:
  void start(const Check& check, const Issue& issue, double since) {
    // Where time never passes, nothing else would drop the timers of keys that wait no longer.
    if (purge_.is_due(timers_)) {
      purge_.when_due(timers_, [&](const Timer& timer) { return waiting_key(check, timer) == nullptr; });
      std::make_heap(timers_.begin(), timers_.end());
    }
    timers_.push_back({since, issue.ref()});
    std::push_heap(timers_.begin(), timers_.end());
  }

  // Calls `expire` for each key that has run out by `now`, and that is still waiting and still `applies`.
  template <class Applies, class Expire>
  void run(const Check& check, double now, Applies applies, Expire expire) {
    for (; !timers_.empty(); pop()) {
      const Issue* issue = waiting_key(check, timers_.front());
      if (issue == nullptr || !applies(*issue)) continue;
      if (!check.is_past_timeout(now - timers_.front().since)) return;
      expire(*issue);
    }
  }

 private:
  struct Timer {
    double since = 0;
    IssueRef key;

    // A heap's front is its greatest.
    bool operator<(const Timer& other) const {
      return since != other.since ? since > other.since : key.issued > other.key.issued;
    }
  };

  static const Issue* waiting_key(const Check& check, const Timer& timer) {
    const Issue* issue = check.keys().find(timer.key);
    return issue != nullptr && issue->waiting ? issue : nullptr;
  }

  void pop() {
    std::pop_heap(timers_.begin(), timers_.end());
    timers_.pop_back();
  }

  CountedVector<Timer> timers_;  // A heap.
  Purge purge_;
};

struct UnresolvedKey {
  static constexpr RuleInfo kInfo{
      .name = "unresolved-key",
      .severity = Severity::error,
      .needs = Needs::every_verdict,
      .uses_clock = true,
      .fires_when =
          "A key is still waiting more than 5 seconds (`--timeout`) after a newer key was answered or "
          "caught up. Or a sweep drops a key that is waiting.",
      .cause = "the key never reached the server, or its acknowledgement was lost or overwritten",
      .help = "send every key that something was predicted under, and acknowledge each one",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"window_opened","key":2}
{"source":"alice","type":"key_caught_up","key":2}
{"source":"alice","type":"note","text":"still waiting","frame":360,"time":6}
{"source":"alice","type":"source_stopped"}
)"};

  using Hears = List<fact::Overtaken, fact::BeganWaiting, fact::TimePassed, event::SourceStopped,
                     fact::Orphaned, fact::Swept>;

  static constexpr std::string_view kCauseInUnreal =
      "the key never reached the server, or its acknowledgement was overwritten; Unreal keeps those in 32 "
      "slots";

  Timers timers;

  void on(Check& check, const fact::Overtaken& overtaken) {
    timers.start(check, overtaken.issue, overtaken.issue.overtaken_at);
  }

  void on(Check& check, const fact::BeganWaiting& began) {
    if (began.issue.overtaken != 0) timers.start(check, began.issue, began.issue.overtaken_at);
  }

  // The answer may come first in the new frame, after a hitch, so only the time up to the last event counts.
  void on(Check& check, const fact::TimePassed& passed) {
    timers.run(check, passed.last_time, always, [&](const Issue& issue) {
      report(check, issue, passed.last, passed.last_time, passed.frame);
    });
  }

  void on(Check& check, const event::SourceStopped&) {
    const SourceStatus& now = check.status();
    timers.run(check, now.time, always, [&](const Issue& issue) { report(check, issue, now.seq, now.time); });
  }

  static void on(Check& check, const fact::Orphaned& orphaned) {
    const Issue& issue = orphaned.issue;
    const SourceStatus& now = check.status();
    if (issue.overtaken != 0 && check.is_past_timeout(now.time - issue.overtaken_at))
      report(check, issue, now.seq, now.time);
  }

  static bool always(const Issue&) { return true; }

  // A key whose request was answered did reach the server. Its acknowledgement was lost on the way back,
  // whatever was predicted under it.
  static Concerns at_fault(const Issue& issue, const Wait& wait) {
    const auto was_answered = [](const Request& request) { return request.answered != 0; };
    if (wait.concerns.ability || std::ranges::none_of(issue.requests, was_answered)) return wait.concerns;
    return {.variant = "unacknowledged"};
  }

  static void report(Check& check, const Issue& issue, Seq seq, double time,
                     const fact::FrameEnded* frame = nullptr) {
    const Wait wait = wait_of(check.model(), issue);
    check.report(kInfo,
                 {.seq = seq,
                  .time = time,
                  .about = check.about(issue),
                  .actor = wait.actor,
                  .concerns = at_fault(issue, wait),
                  .context = wait.concerns,
                  .message = fmt::format("key {} is still waiting {:.1f} s after a newer key was answered",
                                         issue.key, time - issue.overtaken_at),
                  .evidence = {wait.since, issue.overtaken},
                  .frame = frame,
                  .state = wait.harm,
                  .cause = check.status().is_unreal ? kCauseInUnreal : "",
                  .unless = trait_that_ends_wait(check, issue)});
  }

  static void on(Check& check, const fact::Swept& swept) {
    if (swept.outcome != SweepOutcome::dropped || !swept.issue.waiting) return;
    const Wait wait = wait_of(check.model(), swept.issue);
    check.report(kInfo, {.about = check.about(swept.issue),
                         .actor = wait.actor,
                         .concerns = at_fault(swept.issue, wait),
                         .context = wait.concerns,
                         .message = fmt::format("key {} was dropped while {}", swept.issue.key, wait.phrase),
                         .evidence = {wait.since},
                         .state = wait.harm,
                         .cause = check.status().is_unreal ? kCauseInUnreal : "",
                         .unless = trait_that_ends_wait(check, swept.issue)});
  }
};

struct NoAnswer {
  static constexpr RuleInfo kInfo{
      .name = "no-answer",
      .severity = Severity::warning,
      .needs = Needs::every_verdict,
      .uses_clock = true,
      .fires_when =
          "A key has been waiting for more than 5 seconds (`--timeout`) since it was issued, and "
          "nothing has come for a newer key either.",
      .cause = "the connection is down or stalled",
      .help = "if the connection is lost, sweep the waiting keys as rejected, or record that the world ended",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"source_stopped","frame":360,"time":6}
)"};

  using Hears = List<fact::BeganWaiting, fact::TimePassed>;

  Timers timers;

  void on(Check& check, const fact::BeganWaiting& began) {
    timers.start(check, began.issue, began.issue.issued_at);
  }

  void on(Check& check, const fact::TimePassed&) {
    const double now = check.status().time;
    const auto nothing_newer_came = [](const Issue& issue) { return issue.overtaken == 0; };
    timers.run(check, now, nothing_newer_came, [&](const Issue& issue) {
      const Wait wait = wait_of(check.model(), issue);
      check.report(kInfo,
                   {.about = check.about(issue),
                    .actor = wait.actor,
                    .context = wait.concerns,
                    .message = fmt::format("key {} has waited {:.1f} s, and no newer key has been answered",
                                           issue.key, now - issue.issued_at),
                    .evidence = {wait.since},
                    .unless = trait_that_ends_wait(check, issue)});
    });
  }
};

using TimeoutRules = List<UnresolvedKey, NoAnswer>;

}  // namespace hindsight::replay::rules

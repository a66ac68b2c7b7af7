#pragma once

#include <queue>
#include <vector>

#include "replay/keys/rules/rule.hpp"

// Rules on keys that wait too long.
namespace hindsight::replay::rules {

// Waiting keys, by when their timeout began. The end of a frame looks only at the earliest.
class Timers {
 public:
  void start(const Issue& issue, double since) { timers_.push({since, issue.ref()}); }

  // Calls `expire` for each key that has run out by `now`, and that is still waiting and still `applies`.
  template <class Applies, class Expire>
  void run(const Check& check, double now, Applies applies, Expire expire) {
    for (; !timers_.empty(); timers_.pop()) {
      const Issue* issue = check.keys().find(timers_.top().key);
      if (issue == nullptr || !issue->waiting || !applies(*issue)) continue;
      if (now - timers_.top().since <= check.timeout() + kRounding) return;
      expire(*issue);
    }
  }

 private:
  // Keeps a wait of exactly the timeout from depending on where the clock began.
  static constexpr double kRounding = 1e-6;

  struct Timer {
    double since = 0;
    IssueRef key;

    // The queue's top is its greatest.
    bool operator<(const Timer& other) const {
      return since != other.since ? since > other.since : key.issued > other.key.issued;
    }
  };

  std::priority_queue<Timer> timers_;
};

struct UnresolvedKey {
  static constexpr RuleInfo kInfo{
      .name = "unresolved-key",
      .severity = Severity::error,
      .needs = Needs::every_verdict,
      .fires_when =
          "A key is still waiting more than 5 seconds (`--timeout`) after a newer key was answered or "
          "caught up. Or a sweep drops a key that is waiting.",
      .cause =
          "the key never reached the server, or its acknowledgement was overwritten; Unreal keeps those in "
          "32 slots",
      .help = "send every key that something was predicted under, and acknowledge each one",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"window_opened","key":2}
{"source":"alice","type":"key_caught_up","key":2}
{"source":"alice","type":"note","text":"still waiting","frame":360,"time":6}
{"source":"alice","type":"source_stopped"}
)"};

  Timers timers;

  void on(Check&, const fact::Overtaken& overtaken) {
    timers.start(overtaken.issue, overtaken.issue.overtaken_at);
  }

  void on(Check&, const fact::BeganWaiting& began) {
    if (began.issue.overtaken != 0) timers.start(began.issue, began.issue.overtaken_at);
  }

  void on(Check& check, const fact::FrameEnded& frame) {
    const auto always = [](const Issue&) { return true; };
    timers.run(check, frame.last_time, always, [&](const Issue& issue) {
      const Wait wait = wait_of(check.model(), issue);
      check.report(kInfo,
                   {.seq = frame.last,
                    .about = check.about(issue),
                    .actor = wait.actor,
                    .message = fmt::format("key {} is still waiting {:.1f} s after a newer key was answered",
                                           issue.key, frame.last_time - issue.overtaken_at),
                    .evidence = {wait.since, issue.overtaken},
                    .frame = &frame,
                    .state = wait.harm});
    });
  }

  static void on(Check& check, const fact::Swept& swept) {
    if (swept.outcome != SweepOutcome::dropped || !swept.issue.waiting) return;
    const Wait wait = wait_of(check.model(), swept.issue);
    check.report(kInfo, {.about = check.about(swept.issue),
                         .actor = wait.actor,
                         .message = fmt::format("key {} was dropped while {}", swept.issue.key, wait.phrase),
                         .evidence = {wait.since},
                         .state = wait.harm});
  }
};

struct NoAnswer {
  static constexpr RuleInfo kInfo{
      .name = "no-answer",
      .severity = Severity::warning,
      .needs = Needs::every_verdict,
      .fires_when =
          "A key has been waiting for more than 5 seconds (`--timeout`) since it was issued, and "
          "nothing has come for a newer key either.",
      .cause = "the connection is down or stalled",
      .help = "if the connection is lost, sweep the waiting keys as rejected",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"source_stopped","frame":360,"time":6}
)"};

  Timers timers;

  void on(Check&, const fact::BeganWaiting& began) { timers.start(began.issue, began.issue.issued_at); }

  void on(Check& check, const fact::FrameEnded&) {
    const double now = check.status().time;
    const auto nothing_newer_came = [](const Issue& issue) { return issue.overtaken == 0; };
    timers.run(check, now, nothing_newer_came, [&](const Issue& issue) {
      const Wait wait = wait_of(check.model(), issue);
      check.report(kInfo,
                   {.about = check.about(issue),
                    .actor = wait.actor,
                    .message = fmt::format("key {} has waited {:.1f} s, and no newer key has been answered",
                                           issue.key, now - issue.issued_at),
                    .evidence = {wait.since}});
    });
  }
};

using TimeoutRules = List<UnresolvedKey, NoAnswer>;

}  // namespace hindsight::replay::rules

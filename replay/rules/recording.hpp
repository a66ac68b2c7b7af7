#pragma once

#include "replay/rules/rule.hpp"

// Rules on the recording itself.
namespace hindsight::replay::rules {

struct SequenceGap {
  static constexpr RuleInfo kInfo{
      .name = "sequence-gap",
      .severity = Severity::warning,
      .needs = Needs::nothing,
      .fires_when = "A source's `seq` skips. The source is partial from there on.",
      .cause = "the publisher's buffer was full, so it dropped events, or part of the recording is absent",
      .help = "give the publisher a larger buffer, or pass every file of the match",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"source_stopped","seq":10}
)"};

  static void on(Check& check, const fact::Gap& gap) {
    const Seq missing = check.status().seq - gap.last - 1;
    check.report(kInfo,
                 {.message = fmt::format("{} {} missing", missing, missing == 1 ? "event is" : "events are"),
                  .evidence = {gap.last}});
  }
};

struct EngineWarning {
  static constexpr RuleInfo kInfo{
      .name = "engine-warning",
      .severity = Severity::warning,
      .needs = Needs::nothing,
      .fires_when = "An imported Unreal log holds one of the engine's own warnings about prediction.",
      .cause = "the finding says what that warning means",
      .help = "read the engine's own words in the cited event",
      .example = R"({"source":"alice","type":"source_started","role":"client","partial":true}
{"source":"alice","type":"engine_warning","warning":"unacknowledged_key","key":38}
)"};

  static void on(Check& check, const event::EngineWarning& warning) {
    // Each warning stands alone, since one key can earn several kinds.
    check.report(kInfo, {.about = {.key = warning.key},
                         .message = fmt::format("the engine warned of {}{}", warning.warning.text(),
                                                under_key(warning.key, false))});
  }
};

using RecordingRules = List<SequenceGap, EngineWarning>;

}  // namespace hindsight::replay::rules

#include "replay/verify/recording_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "replay/check/reporter.hpp"
#include "replay/check/rule_set.hpp"

namespace hindsight::replay {
namespace {

struct SequenceGap {
  static constexpr RuleInfo kInfo{
      .name = "sequence-gap",
      .severity = Severity::warning,
      .needs = Needs::nothing,
      .judges = Judges::any_recording,
      .fires_when = "A source's `seq` skips. The source is partial from there on.",
      .cause = "the publisher's buffer was full, so it dropped events, or part of the recording is absent",
      .help = "give the publisher a larger buffer, or pass every file of the match",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"source_stopped","seq":10}
)"};

  using Hears = List<fact::Gap>;

  static void on(Reporter& check, const fact::Gap& gap) {
    const Seq missing = check.status().seq - gap.last - 1;
    check.report(kInfo,
                 {.message = fmt::format("{} {} missing", missing, missing == 1 ? "event is" : "events are"),
                  .evidence = {gap.last}});
  }
};

struct ConflictingBatch {
  static constexpr RuleInfo kInfo{
      .name = "conflicting-batch",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .judges = Judges::any_recording,
      .fires_when =
          "A cluster's worker found that an acknowledged batch contradicts what it had stored, and left it "
          "out.",
      .cause = "two processes published under one match and source name, or one started its seq again",
      .help = "give every run of a process a source name of its own, as the publisher's random suffix does",
      .example = R"({"source":"worker~7","type":"source_started","role":"client"}
{"source":"worker~7","type":"batch_refused","text":"event #3 of alice differs from the one already stored"}
)"};

  using Hears = List<event::BatchRefused>;

  static void on(Reporter& check, const event::BatchRefused& refusal) {
    check.report(kInfo, {.message = fmt::format("a batch was left out: {}", refusal.text)});
  }
};

using RecordingRules = RuleSet<List<SequenceGap, ConflictingBatch>, List<fact::Gap>>;

class RecordingModel final : public Model {
 public:
  explicit RecordingModel(CheckedMatch& match) : match_(&match) {}

  void feed(CheckedSource& source, const Event& event, const StreamStep& step) override {
    if (step.gap && !was_pruned(source, step)) show(source, fact::Gap{step.last});
    std::visit([&](const auto& body) { show(source, body); }, event.body);
  }

 private:
  // Pruning takes all that a source has sent so far, so the gap that it leaves is at the start.
  bool was_pruned(const CheckedSource& source, const StreamStep& step) const {
    return step.last == 0 && std::ranges::count(match_->pruned, source.name) != 0;
  }

  template <class Input>
  void show(CheckedSource& source, const Input& input) {
    if constexpr (RecordingRules::kHears<Input>) {
      Reporter reporter(*match_, source);
      rules_.show(input, reporter, reporter);
    }
  }

  CheckedMatch* match_;
  RecordingRules rules_;
};

}  // namespace

std::unique_ptr<Model> make_recording_model(CheckedMatch& match) {
  return std::make_unique<RecordingModel>(match);
}

void list_recording_rules(std::vector<const RuleInfo*>& infos) { RecordingRules::list(infos); }

}  // namespace hindsight::replay

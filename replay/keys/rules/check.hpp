#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "replay/check/finding.hpp"
#include "replay/check/verify_options.hpp"
#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

// What the sources of one match share.
struct MatchSetting {
  std::string match;
  VerifyOptions options;
  std::function<void(Finding)> on_finding;
};

// The key that a finding is about. A rule fires once for each issue of it.
struct Concern {
  Key key = 0;
  KeyId id{};      // Absent for a server key.
  Seq issued = 0;  // Tells apart two lives of one id, where they are known.
};

// An event of the source that is being checked, or of a named one.
struct Citation {
  Citation(Seq own) : seq(own) {}
  Citation(Name other, Seq its) : source(other), seq(its) {}

  Name source{};
  Seq seq = 0;  // 0 cites nothing.
};

// A rule's part of a Finding.
struct Report {
  Seq seq = 0;  // 0 is the current event.
  Concern about{};
  Name actor{};
  Name topic{};
  std::string message{};
  std::vector<Citation> evidence{};  // The event at `seq` is always cited.
  const fact::FrameEnded* frame = nullptr;
  std::string state{};
  // The rest are given only where they are not the rule's own.
  std::optional<Severity> severity{};
  std::string_view cause{};
  std::string_view help{};
};

// A rule's view of one source, and its way to report.
class Check {
 public:
  Check(const MatchSetting& setting, const SourceModel& model) : setting_(&setting), model_(&model) {}

  const SourceModel& model() const { return *model_; }
  const SourceStatus& status() const { return model_->status(); }
  const KeyTable& keys() const { return model_->keys(); }
  bool strict() const { return status().profile == Profile::strict; }
  double timeout() const { return setting_->options.timeout_seconds; }

  bool can_judge(Needs needs) const {
    if (needs == Needs::nothing) return true;
    return needs == Needs::every_verdict ? status().has_every_verdict() : !status().partial;
  }

  Concern about(const Issue& issue) const { return {issue.key, {model_->name(), issue.index}, issue.issued}; }
  // For a key that the current event names.
  Concern about(Key key) const { return about(key, model_->subject()); }
  Concern about(Key key, KeyId id) const;

  bool has_reported(const RuleInfo& rule, const Concern& concern) const;
  void report(const RuleInfo& rule, Report report);

 private:
  struct Reported {
    KeyIndex index = 0;
    Seq issued = 0;
    SmallVector<const RuleInfo*, 2> rules;
  };

  void forget_lapped(KeyId id);

  const MatchSetting* setting_;
  const SourceModel* model_;
  TupleMap<Reported> reported_;  // By client and number, so that it cannot outgrow the keys.
  NameMap<KeyIndex> forget_at_;
};

}  // namespace hindsight::replay

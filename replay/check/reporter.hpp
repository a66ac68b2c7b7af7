#pragma once

#include <optional>

#include "replay/check/model.hpp"

namespace hindsight::replay {

// A Subject, as a rule names it. A rule fires once for each life of a subject that has an owner or a `life`.
// Findings on a timeline are left for their model to thin out.
struct Concern {
  std::string_view kind{};
  std::uint64_t number = 0;
  Name owner{};
  std::int64_t index = 0;
  Seq life = 0;  // The event that began it, which tells apart two lives of one index.
  Name timeline{};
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
  Seq seq = 0;      // 0 is the current event.
  double time = 0;  // Of the event at `seq`, if that is given.
  Concern about{};
  Name actor{};
  Name topic{};
  // The fingerprint rests on these, so give only what is the same each time that one bug shows.
  Concerns concerns{};
  Concerns context{};  // What else it concerns this time.
  std::string message{};
  std::vector<Citation> evidence{};  // The event at `seq` is always cited.
  const fact::FrameEnded* frame = nullptr;
  std::string state{};
  // These are given only where they are not the rule's own.
  std::optional<Severity> severity{};
  std::string_view cause{};
  std::string_view help{};
  // Added to the help: how the source would have to describe itself for this to be legal.
  std::string_view unless{};
  std::vector<std::string> fields{};
  std::uint64_t repeats = 0;
};

inline constexpr std::string_view kNoClock = "has no clock";

// How the rules of one model speak of one source. The match and the source must outlive it.
class Reporter {
 public:
  Reporter(const CheckedMatch& match, CheckedSource& source) : match_(&match), source_(&source) {}

  const SourceStatus& status() const { return source_->status(); }
  bool strict() const { return status().profile == Profile::strict; }
  double timeout() const { return match_->options.timeout_seconds; }
  // Keeps a wait of exactly the timeout from depending on where the clock began.
  bool is_past_timeout(double seconds) const { return seconds > timeout() + 1e-6; }
  bool can_judge(Needs needs) const {
    if (needs == Needs::nothing) return true;
    return needs == Needs::every_verdict ? status().has_every_verdict() : !status().partial;
  }

  bool has_reported(const RuleInfo& rule, const Concern& concern) const;
  // Makes a finding, unless the rule is disabled or has already fired for that concern.
  void report(const RuleInfo& rule, Report report);
  // Notes, for the verdict, that the rule had something to check and could not. See Skipped.
  void skip(const RuleInfo& rule, std::string_view reason, std::uint64_t count = 1);

 private:
  struct Reported {
    std::int64_t index = 0;
    Seq life = 0;
    SmallVector<const RuleInfo*, 2> rules;
  };

  bool is_disabled(const RuleInfo& rule) const;
  void forget_long_before(const Concern& concern);

  const CheckedMatch* match_;
  CheckedSource* source_;
  TupleMap<Reported> reported_;  // By owner and number.
  NameMap<std::int64_t> forget_at_;
};

}  // namespace hindsight::replay

#include "replay/check/reporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "replay/match/wall_time.hpp"

namespace hindsight::replay {

namespace {

NameTuple record_of(const Concern& concern) {
  return {.first = concern.owner, .number = static_cast<std::int64_t>(concern.number)};
}

// The finding's own source first, each in order, and nothing twice.
std::vector<Evidence> gather_evidence(std::vector<Citation>& citations, Name own) {
  for (Citation& citation : citations) {
    if (citation.source == own) citation.source = {};
  }
  const auto rank = [](const Citation& citation) { return std::tuple(citation.source.text(), citation.seq); };
  std::sort(citations.begin(), citations.end(),
            [&](const auto& a, const auto& b) { return rank(a) < rank(b); });

  std::vector<Evidence> evidence;
  evidence.reserve(citations.size());
  for (std::size_t i = 0; i < citations.size(); ++i) {
    const Citation& citation = citations[i];
    if (citation.seq == 0 || (i != 0 && rank(citation) == rank(citations[i - 1]))) continue;
    const Name source = citation.source ? citation.source : own;
    evidence.push_back({.source = std::string(source.text()), .seq = citation.seq});
  }
  return evidence;
}

}  // namespace

bool Reporter::has_reported(const RuleInfo& rule, const Concern& concern) const {
  const Reported* known = find_in(reported_, record_of(concern));
  return known != nullptr && known->index == concern.index && known->life == concern.life &&
         std::ranges::find(known->rules, &rule) != known->rules.end();
}

bool Reporter::is_disabled(const RuleInfo& rule) const {
  return std::ranges::find(match_->options.disabled, &rule) != match_->options.disabled.end();
}

// Without this, a long match would hold a record for every subject that ever had a finding.
void Reporter::forget_long_before(const Concern& concern) {
  constexpr std::int64_t kRemembered = 32767;
  std::int64_t& due = forget_at_[concern.owner];
  if (concern.index < due) return;
  due = concern.index + kRemembered;
  erase_if(reported_, [&](const auto& entry) {
    return entry.first.first == concern.owner && entry.second.index + kRemembered < concern.index;
  });
}

void Reporter::report(const RuleInfo& rule, Report report) {
  if (is_disabled(rule)) return;
  const Concern& concern = report.about;
  if (!concern.timeline && (concern.owner || concern.life != 0)) {
    if (has_reported(rule, concern)) return;
    forget_long_before(concern);
    Reported& known = reported_[record_of(concern)];
    if (known.index != concern.index || known.life != concern.life) known = {concern.index, concern.life, {}};
    known.rules.push_back(&rule);
  }

  const Seq seq = report.seq != 0 ? report.seq : status().seq;
  report.evidence.emplace_back(seq);
  const SourceStart& start = source_->start;
  const double seconds = (report.seq != 0 ? report.time : status().time) - start.time;
  std::string help(report.help.empty() ? rule.help : report.help);
  // Unreal's abilities have none of the traits.
  if (!report.unless.empty() && (!status().is_unreal || rule.judges != Judges::keys))
    help.append("; ").append(report.unless);
  match_->on_finding({
      .rule = &rule,
      .severity = report.severity.value_or(rule.severity),
      .match = match_->name,
      .source = std::string(source_->name.text()),
      .seq = seq,
      .subject = {concern.kind, concern.number, std::string(concern.owner.text()), concern.index,
                  std::string(concern.timeline.text())},
      .actor = std::string(report.actor.text()),
      .topic = std::string(report.topic.text()),
      .message = std::move(report.message),
      .cause = std::string(report.cause.empty() ? rule.cause : report.cause),
      .help = std::move(help),
      .evidence = gather_evidence(report.evidence, source_->name),
      .moment = report.frame != nullptr ? fmt::format("frame {} ended", report.frame->frame) : std::string(),
      .state = std::move(report.state),
      .fields = std::move(report.fields),
      .repeats = report.repeats,
      .details = details_of(report.concerns, report.context),
      .labels = start.labels_as_text(),
      .seconds = seconds,
      .wall_time =
          start.wall_time ? std::optional(*start.wall_time + bounded_duration(seconds)) : std::nullopt,
  });
}

void Reporter::skip(const RuleInfo& rule, std::string_view reason, std::uint64_t count) {
  if (is_disabled(rule)) return;
  std::vector<Skipped>& all = source_->skipped;
  auto known = std::ranges::find(all, reason, &Skipped::reason);
  if (known == all.end()) known = all.insert(known, {std::string(reason), {}});
  if (std::ranges::find(known->rules, &rule) == known->rules.end()) known->rules.push_back(&rule);
  known->count += count;
}

}  // namespace hindsight::replay

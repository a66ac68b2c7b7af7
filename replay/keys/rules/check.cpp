#include "replay/keys/rules/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace hindsight::replay {

namespace {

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

Concern Check::about(Key key, KeyId id) const {
  if (!id) return {.key = key};
  const Issue* issue = id.client == model_->name() ? keys().find(id.number()) : nullptr;
  return {id.number(), id, issue != nullptr && issue->index == id.index ? issue->issued : 0};
}

bool Check::has_reported(const RuleInfo& rule, const Concern& concern) const {
  const Reported* known = find_in(reported_, NameTuple{.first = concern.id.client, .number = concern.key});
  return known != nullptr && known->index == concern.id.index && known->issued == concern.issued &&
         std::find(known->rules.begin(), known->rules.end(), &rule) != known->rules.end();
}

// Or a long match would in the end hold a record for every number.
void Check::forget_lapped(KeyId id) {
  KeyIndex& due = forget_at_[id.client];
  if (id.index < due) return;
  due = id.index + kLap;
  erase_if(reported_, [id](const auto& entry) {
    return entry.first.first == id.client && entry.second.index + kLap < id.index;
  });
}

void Check::report(const RuleInfo& rule, Report report) {
  const auto& disabled = setting_->options.disabled;
  if (std::find(disabled.begin(), disabled.end(), &rule) != disabled.end()) return;
  const Concern& concern = report.about;
  if (concern.id || concern.issued != 0) {
    if (has_reported(rule, concern)) return;
    forget_lapped(concern.id);
    Reported& known = reported_[{.first = concern.id.client, .number = concern.key}];
    if (known.index != concern.id.index || known.issued != concern.issued) {
      known = {concern.id.index, concern.issued, {}};
    }
    known.rules.push_back(&rule);
  }

  const Seq seq = report.seq != 0 ? report.seq : status().seq;
  report.evidence.emplace_back(seq);
  setting_->on_finding({
      .rule = &rule,
      .severity = report.severity.value_or(rule.severity),
      .match = setting_->match,
      .source = std::string(model_->name().text()),
      .seq = seq,
      .key = concern.key,
      .key_owner = std::string(concern.id.client.text()),
      .key_index = concern.id.index,
      .actor = std::string(report.actor.text()),
      .topic = std::string(report.topic.text()),
      .message = std::move(report.message),
      .cause = report.cause.empty() ? rule.cause : report.cause,
      .help = report.help.empty() ? rule.help : report.help,
      .evidence = gather_evidence(report.evidence, model_->name()),
      .moment = report.frame != nullptr ? fmt::format("frame {} ended", report.frame->frame) : std::string(),
      .state = std::move(report.state),
  });
}

}  // namespace hindsight::replay

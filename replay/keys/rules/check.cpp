#include "replay/keys/rules/check.hpp"

namespace hindsight::replay {
namespace {

constexpr std::string_view kAnsweredLate = "got an old world's answer under a key that it had issued again";

}  // namespace

void Check::report(const RuleInfo& rule, Report report) {
  const Concern& about = report.about;
  const bool is_own_key = about.owner == model_->name() && about.life != 0;
  if (is_own_key && answered_late_.contains(about.life)) return skip(rule, kAnsweredLate);
  const Issue* issue =
      is_own_key ? keys().find(IssueRef{static_cast<Key>(about.number), about.life}) : nullptr;
  if (issue != nullptr && !issue->requests.empty() && !report.context.ability)
    report.context.ability = issue->requests.front().ability;
  if (issue == nullptr || issue->is_void || !issue->may_get_late_answer)
    return Reporter::report(rule, std::move(report));

  if (report.seq == 0) {
    report.seq = status().seq;
    report.time = status().time;
  }
  const auto frame = report.frame != nullptr ? std::optional(*report.frame) : std::nullopt;
  doubted_.push_back({&rule, std::move(report), frame, status().time});
}

void Check::on(const fact::AnsweredLate& late) {
  answered_late_.insert(late.issue.issued);
  std::erase_if(doubted_, [&](const Doubted& each) {
    if (each.report.about.life != late.issue.issued) return false;
    skip(*each.rule, kAnsweredLate);
    return true;
  });
}

void Check::release_doubted(bool all) {
  auto each = doubted_.begin();
  for (; each != doubted_.end() && (all || is_past_timeout(status().time - each->since)); ++each) {
    each->report.frame = each->frame ? &*each->frame : nullptr;
    Reporter::report(*each->rule, std::move(each->report));
  }
  doubted_.erase(doubted_.begin(), each);
}

}  // namespace hindsight::replay

#include "services/feed/announcer.hpp"

#include <spdlog/spdlog.h>

#include "base/terminal/printable.hpp"
#include "replay/print/verify_output.hpp"

namespace hindsight::feed {

std::string finding_json(const replay::Finding& finding) {
  std::string json;
  JsonWriter out(json);
  replay::write_finding(out, finding);
  return json;
}

Announcer::Announcer(storage::History& history, FeedStore& store, const replay::LiveOptions& options,
                     Metrics& metrics)
    : history_(&history),
      store_(&store),
      metrics_(&metrics),
      verifier_(history, options, listener(), wall_clock_now(), stored_progress()) {}

replay::LiveProgress Announcer::stored_progress() {
  replay::LiveProgress progress = store_->progress();
  // The log may have been put back from a backup.
  return progress.next <= history_->end() && history_->has(progress.mark) ? progress : replay::LiveProgress();
}

replay::LiveListener Announcer::listener() {
  const auto on_finding = [this](const replay::Finding& finding) {
    const std::string id = finding.id();
    const std::string json = finding_json(finding);
    const Message message{.kind = Message::Kind::finding,
                          .match = finding.match,
                          .source = finding.source,
                          .finding = {id, finding.rule->name, to_string(finding.severity), finding.seq,
                                      finding.key(), finding.message, json}};
    announcements_.push_back({id, encode(WireMessage{message})});
  };
  const auto on_let_go = [this](std::string_view match, std::string_view source, Seq last) {
    announce_let_go(match, source, last, {});
  };
  const auto on_problem = [this](const replay::LiveProblem& problem) {
    spdlog::warn("{}", printable(problem.text));
    for (const auto& [source, last] : problem.sources)
      announce_let_go(problem.match, source, last, problem.text);
  };
  replay::LiveListener listener{on_finding, on_let_go, on_problem};
  if (metrics_->is_watched()) {
    listener.on_verdict = [this](const replay::LiveVerdict& verdict) {
      metrics_->count_verdict(verdict.ability, verdict.word, verdict.seconds);
    };
  }
  return listener;
}

void Announcer::announce_let_go(std::string_view match, std::string_view source, Seq last,
                                std::string_view reason) {
  const Message message{
      .kind = Message::Kind::let_go, .match = match, .source = source, .last_seq = last, .reason = reason};
  announcements_.push_back(
      {fmt::format("{}/{}/{}{}", last, match.size(), match, source), encode(WireMessage{message})});
}

bool Announcer::work() {
  const bool more = verifier_.work(wall_clock_now());
  metrics_->set_verifier_lag(history_->end() - verifier_.next());
  const auto now = std::chrono::steady_clock::now();
  if (announcements_.empty() && now < save_at_) return more;
  save_at_ = now + std::chrono::seconds(1);
  const replay::LiveProgress progress = verifier_.progress();
  if (announcements_.empty() && progress.next == saved_next_ && progress.open_matches.size() == saved_open_)
    return more;
  for (const std::string& added : store_->announce(announcements_, progress)) {
    const Message message = decode_message(added).message;
    if (message.kind == Message::Kind::finding) {
      metrics_->count_finding(message.finding.rule, message.finding.severity);
      continue;
    }
    metrics_->count_let_go(message.reason.empty() ? "silent" : "unchecked");
    if (message.reason.empty()) {
      spdlog::warn("let go of {} in match {}, silent since #{}", printable(in_quotes(message.source)),
                   printable(in_quotes(message.match)), message.last_seq);
    }
  }
  announcements_.clear();
  saved_next_ = progress.next;
  saved_open_ = progress.open_matches.size();
  return more;
}

}  // namespace hindsight::feed

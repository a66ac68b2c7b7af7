#include "replay/narrate/narrate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <variant>

#include "replay/keys/model/wording.hpp"
#include "replay/narrate/source_walk.hpp"

namespace hindsight::replay {

namespace {

bool is_request_or_verdict(const EventBody& body) {
  return std::holds_alternative<event::ActivationRequested>(body) ||
         std::holds_alternative<event::ActivationAccepted>(body) ||
         std::holds_alternative<event::ActivationRefused>(body);
}

class Narrator {
 public:
  Narrator(const Match& match, std::span<Finding> findings) : ids_(match), findings_(findings) {}

  // First the cited events, which also tell which keys the findings are about in terms that both sides share.
  void describe_citations(std::size_t source) {
    const std::string_view name = ids_.match().sources()[source].text();
    std::multimap<Seq, std::pair<Finding*, Evidence*>> wanted;
    for (Finding& finding : findings_) {
      for (Evidence& cited : finding.evidence) {
        if (cited.source == name) wanted.emplace(cited.seq, std::pair(&finding, &cited));
      }
    }
    SourceWalk walk(ids_, source);
    for (auto next = wanted.begin(); next != wanted.end();) {
      const Event* event = walk.next();
      if (event == nullptr) return;
      for (; next != wanted.end() && next->first <= event->seq; ++next) {
        const auto [finding, cited] = next->second;
        if (next->first != event->seq) continue;
        *cited = walk.cite();
        if (finding->source == name) note_key(walk, *event, *finding, *cited);
      }
    }
  }

  void add_other_side(std::size_t source) {
    if (asked_of_clients_.empty() && asked_of_servers_.empty()) return;
    SourceWalk walk(ids_, source);
    const Event* event = walk.next();
    while (event != nullptr && !walk.model().status().role) event = walk.next();
    const bool is_client = walk.model().status().is_client();
    KeyIdMap<Interest>& asked = is_client ? asked_of_clients_ : asked_of_servers_;
    // Some keys have no request or verdict. A lap past a client's last one, there is no more to look for.
    NameMap<KeyIndex> last_asked;
    for (const auto& [key, interest] : asked) {
      if (is_client && key.client != walk.model().name()) continue;
      KeyIndex& last = last_asked.try_emplace(key.client, key.index).first->second;
      last = std::max(last, key.index);
    }
    for (; event != nullptr && !asked.empty() && !last_asked.empty(); event = walk.next()) {
      if (!is_request_or_verdict(event->body)) continue;
      const KeyId key = walk.key();
      if (const auto interest = asked.find(key); interest != asked.end()) {
        tell(interest->second, walk.cite(), std::get_if<event::ActivationRefused>(&event->body));
        asked.erase(interest);
      } else if (const KeyIndex* last = find_in(last_asked, key.client); last && key.index > *last + kLap) {
        last_asked.erase(key.client);
      }
    }
  }

 private:
  // Who wants to hear of a key.
  struct Interest {
    std::vector<Finding*> findings;
    std::vector<Evidence*> rejections;
  };

  void note_key(const SourceWalk& walk, const Event& event, Finding& finding, Evidence& cited) {
    const auto want = [&](KeyId key) -> Interest& {
      Interest& interest = (walk.model().status().is_server() ? asked_of_clients_ : asked_of_servers_)[key];
      interest.findings.push_back(&finding);
      return interest;
    };
    if (walk.key() && std::holds_alternative<event::ActivationRejected>(event.body)) {
      want(walk.key()).rejections.push_back(&cited);
    }
    const Name owner = ids_.match().names().find(finding.subject.owner);
    if (owner && finding.key() != 0 && event.seq == finding.seq)
      want(ids_.shared(walk.model(), {owner, finding.subject.index}));
  }

  static void tell(const Interest& interest, const Evidence& news, const event::ActivationRefused* refused) {
    const auto same = [&](const Evidence& cited) {
      return cited.source == news.source && cited.seq == news.seq;
    };
    for (Finding* finding : interest.findings) {
      if (std::none_of(finding->evidence.begin(), finding->evidence.end(), same) &&
          std::none_of(finding->related.begin(), finding->related.end(), same)) {
        finding->related.push_back(news);
      }
    }
    const std::string reason = refused != nullptr ? refusal_text(refused->reason, refused->blocked_by) : "";
    if (reason.empty()) return;
    for (Evidence* rejection : interest.rejections)
      rejection->text += fmt::format(" (the server's reason: {})", reason);
  }

  KeyIds ids_;
  std::span<Finding> findings_;
  KeyIdMap<Interest> asked_of_clients_;
  KeyIdMap<Interest> asked_of_servers_;
};

}  // namespace

void narrate(const Match& match, std::span<Finding> findings) {
  Narrator narrator(match, findings);
  for (std::size_t source = 0; source < match.sources().size(); ++source) narrator.describe_citations(source);
  for (std::size_t source = 0; source < match.sources().size(); ++source) narrator.add_other_side(source);
}

}  // namespace hindsight::replay

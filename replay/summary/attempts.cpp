#include "replay/summary/attempts.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

namespace hindsight::replay {
namespace {

using AttemptKey = std::tuple<std::uint32_t, std::uint32_t, std::uint16_t>;  // Client, ability and key.

AttemptKey attempt_key(const Attempt& attempt) {
  return {attempt.client.id(), attempt.ability.id(), attempt.key};
}

template <class Verdict>
void take_verdict(Attempt& attempt, const Verdict& verdict, std::string_view outcome) {
  attempt.client = verdict.client;
  attempt.actor = verdict.actor;
  attempt.ability = verdict.ability;
  attempt.key = verdict.key;
  attempt.outcome = outcome;
}

// The client's requests, each with the first verdict that it heard.
std::vector<Attempt> own_attempts(const Match& match, std::size_t place) {
  const Name source = match.sources()[place];
  std::vector<Attempt> attempts;
  std::map<std::uint16_t, std::size_t> latest_by_key;
  const auto answer = [&](std::uint16_t key, std::string_view outcome) {
    if (const auto request = latest_by_key.extract(key)) attempts[request.mapped()].outcome = outcome;
  };
  const auto cursor = match.read(place);
  while (const Event* event = cursor->next()) {
    if (const auto* request = std::get_if<event::ActivationRequested>(&event->body)) {
      latest_by_key[request->key] = attempts.size();
      attempts.push_back({source, place, event->seq, event->time, source, request->actor, request->ability,
                          request->key, "unanswered"});
    } else if (const auto* yes = std::get_if<event::ActivationConfirmed>(&event->body)) {
      answer(yes->server_key ? 0 : yes->key, "confirmed");
    } else if (const auto* no = std::get_if<event::ActivationRejected>(&event->body)) {
      answer(no->key, "rejected");
    }
  }
  return attempts;
}

}  // namespace

void for_each_attempt(const Match& match, std::string_view client,
                      const std::function<void(const Attempt&)>& visit) {
  std::map<AttemptKey, std::uint64_t> witnessed;
  for (std::size_t place = 0; place < match.sources().size(); ++place) {
    if (answers_to(match.sources()[place].text(), client)) continue;
    const auto cursor = match.read(place);
    while (const Event* event = cursor->next()) {
      Attempt attempt{match.sources()[place], place, event->seq, event->time};
      if (const auto* yes = std::get_if<event::ActivationAccepted>(&event->body))
        take_verdict(attempt, *yes, "accepted");
      if (const auto* no = std::get_if<event::ActivationRefused>(&event->body)) {
        take_verdict(attempt, *no, "refused");
        attempt.reason = no->reason;
        attempt.blocked_by = no->blocked_by;
      }
      if (!attempt.client || !answers_to(attempt.client.text(), client)) continue;
      ++witnessed[attempt_key(attempt)];
      visit(attempt);
    }
  }
  for (std::size_t place = 0; place < match.sources().size(); ++place) {
    if (!answers_to(match.sources()[place].text(), client)) continue;
    for (const Attempt& attempt : own_attempts(match, place)) {
      std::uint64_t& by_servers = witnessed[attempt_key(attempt)];
      by_servers == 0 ? visit(attempt) : void(--by_servers);
    }
  }
}

}  // namespace hindsight::replay

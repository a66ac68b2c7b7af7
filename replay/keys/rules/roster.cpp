#include "replay/keys/rules/roster.hpp"

namespace hindsight::replay {

void Roster::add(Party& party) {
  parties_.push_back(&party);
  by_name_.emplace(party.name(), &party);
}

void Roster::seal() {
  sealed_ = true;
  note_change();
}

Party* Roster::find(Name name) const {
  Party* const* found = find_in(by_name_, name);
  return found != nullptr ? *found : nullptr;
}

bool Roster::may_testify(const Party& party) const {
  if (!party.present) return !sealed_;
  const SourceStatus& status = party.model.status();
  return !party.closed && !status.partial && !status.stopped;
}

bool Roster::weigh_servers() {
  bool may_speak = !sealed_;
  bool any_whole = false;
  bool any_broken = false;
  bool any_unknown = false;
  for (const Party* party : parties_) {
    const SourceStatus& status = party->model.status();
    if (!party->present || status.is_client()) continue;
    may_speak |= may_testify(*party);
    if (status.is_server()) {
      (status.whole() ? any_whole : any_broken) = true;
    } else {
      any_unknown = true;
    }
  }
  servers_whole_ = any_whole && !any_broken && !any_unknown;
  worth_waiting_ = may_speak || (any_whole && !any_broken);
  return *worth_waiting_;
}

bool Roster::silence_is_proof(const Party& client, KeyIndex index) {
  // A server that the client moved to in mid-match cannot tell which lap it joined on.
  const bool laps_agree =
      !client.has_several_servers || index - client.model.keys().clock().first() <= kHalfLap;
  return worth_waiting_for_servers() && servers_whole_ && laps_agree;
}

}  // namespace hindsight::replay

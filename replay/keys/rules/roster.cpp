#include "replay/keys/rules/roster.hpp"

#include <algorithm>
#include <cassert>

namespace hindsight::replay {
namespace {

const KeyClock& clock_on(const Side::Naming& naming, const Side& client) {
  return *naming.server->model.clock_of(client.name());
}

bool any_counter_restarted(const Side& client) {
  return client.model.keys().clock().restarts() != 0 ||
         std::ranges::any_of(client.named_by,
                             [&](auto& naming) { return clock_on(naming, client).restarts() != 0; });
}

// Whether some server saw a key of the world that this one was issued in. The client may have spent the
// others with a server that was not recorded.
bool world_was_served(const Side& client, KeyIndex index) {
  const KeyClock& own = client.model.keys().clock();
  const std::vector<KeyIndex>& ends = client.world_ends;
  if (ends.empty() || ends.front() == own.newest()) return true;
  const auto end = std::ranges::lower_bound(ends, index);
  const KeyIndex after = end == ends.begin() ? own.first() - 1 : *(end - 1);
  const KeyIndex through = end == ends.end() ? own.newest() : *end;
  return std::ranges::any_of(client.named_by, [&](const Side::Naming& naming) {
    const KeyClock& seen = clock_on(naming, client);
    return as_client_counts(seen.first(), own.first(), seen.first()) <= through &&
           as_client_counts(seen.newest(), own.first(), seen.first()) > after;
  });
}

}  // namespace

void Roster::add(Side& side) {
  assert(side.source->place == sides_.size());
  sides_.push_back(&side);
}

bool Roster::may_testify(const Side& side) const {
  if (!side.source->present) return !match_->sealed;
  return !side.source->closed && !side.status().partial && !side.status().stopped;
}

std::bitset<Roster::kStandings> Roster::standings_of(const CheckedSource& source) const {
  const SourceStatus& status = source.status();
  std::bitset<kStandings> standings;
  if (!source.present) {
    standings[kStranger] = source.place < sides_.size() && !at(source.place).named_by.empty() &&
                           std::ranges::count(match_->pruned, source.name) == 0;
  } else if (status.is_client()) {
    standings[kClient] = true;
  } else {
    standings[kMaySpeak] = !source.closed && !status.partial && !status.stopped;
    standings[kStartedServer] = status.started;
    const Standing as_server = status.whole() ? kWholeServer : kBrokenServer;
    standings[status.is_server() ? as_server : kNoRole] = true;
  }
  return standings;
}

void Roster::count_changes() {
  counted_as_.resize(match_->sources.size());
  for (CheckedSource* source : match_->changed) {
    source->changed = false;
    const auto now = standings_of(*source);
    const auto before = std::exchange(counted_as_[source->place], now);
    for (std::size_t standing = 0; standing < kStandings; ++standing)
      counts_[standing] = counts_[standing] + (now[standing] ? 1 : 0) - (before[standing] ? 1 : 0);
  }
  match_->changed.clear();
}

// A stored match can wait for its end at no cost. One that is being played cannot, so it goes by the restarts
// that have arrived. If a server's batch overtakes the client's world_ended, an act of the new world can be
// paired with a key of the old. Until that batch comes, nothing tells this from a true finding.
void Roster::report_paired(Side& client, Side& blamed, const RuleInfo& rule, Report report) {
  constexpr std::size_t kHeldAtNoCost = 1024;
  assert(report.seq != 0);
  const bool can_wait = match_->sealed && client.held.size() < kHeldAtNoCost;
  if (can_wait || count(kWholeServer) + count(kBrokenServer) > 1 || any_counter_restarted(client)) {
    client.held.push_back({&blamed, &rule, std::move(report)});
  } else {
    blamed.check.report(rule, std::move(report));
  }
}

// A pruned source is known to have been a client only if a server names it.
bool Roster::servers_are_whole() {
  const auto was_a_client = [this](Name pruned) {
    const std::size_t* place = find_in(match_->places, pruned);
    return place != nullptr && *place < sides_.size() && !at(*place).named_by.empty();
  };
  return count(kWholeServer) != 0 && count(kBrokenServer) + count(kNoRole) == 0 &&
         std::ranges::all_of(match_->pruned, was_a_client);
}

bool Roster::is_misnamed(const Side& client) {
  return client.source->present && client.status().is_client() &&
         (client.model.has_had_verdicts() || client.model.keys().has_any_caught_up()) &&
         client.named_by.empty() && count(kStranger) != 0 && servers_are_whole();
}

std::string_view Roster::obstacle_to_pairing(const Side& client) {
  if (is_misnamed(client)) return "is never named by a server";
  if (!any_counter_restarted(client)) return {};
  if (client.named_by.size() > 1) return "started its keys again and had several servers";
  if (client.named_by.empty() ||
      clock_on(client.named_by.front(), client).restarts() != client.model.keys().clock().restarts()) {
    return "and the server do not record its keys starting again equally often";
  }
  return {};
}

bool Roster::silence_is_proof(Side& client, const RuleInfo& rule, KeyIndex index) {
  if (!servers_are_whole() || !obstacle_to_pairing(client).empty()) return false;
  // A server that the client moved to in mid-match cannot tell which lap it joined on.
  const bool laps_agree =
      client.named_by.size() < 2 || index - client.model.keys().clock().first() <= kHalfLap;
  const bool was_served = world_was_served(client, index);
  if (!laps_agree) client.check.skip(rule, kSeveralServersAndLaps);
  if (!was_served) client.check.skip(rule, "predicted in a world that no recorded server saw");
  return laps_agree && was_served;
}

void Roster::release(Side& client) {
  if (obstacle_to_pairing(client).empty()) {
    for (Side::Held& held : client.held) held.blamed->check.report(*held.rule, std::move(held.report));
  }
  client.held = CountedVector<Side::Held>();
}

}  // namespace hindsight::replay

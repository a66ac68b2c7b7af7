#pragma once

#include <algorithm>
#include <vector>

#include "replay/keys/rules/roster.hpp"
#include "replay/keys/rules/rule.hpp"

namespace hindsight::replay::rules {

// Rules on what a server attributes to a client that knows nothing of it.

class Unrequested {
 public:
  static constexpr RuleInfo kInfo{
      .name = "unrequested",
      .severity = Severity::warning,
      .needs = Needs::both_sides,
      .fires_when =
          "A server gave a verdict on a request that the client, whose recording is whole, never made. A "
          "client that issues keys and records no request at all is not held to this.",
      .cause =
          "the server put another client's name on it, or the request did not come from the game's own code",
      .help = "take the client's name from the connection, and compare this client's build with the others'",
      .example = R"({"source":"eve","type":"source_started","role":"client"}
{"source":"eve","type":"source_stopped"}
{"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"activation_refused","client":"eve","actor":"hero","ability":"dash","key":7}
)"};

  using Hears = List<event::ActivationRequested, ServerAct>;

  void on(Roster& roster, Side& side, const event::ActivationRequested& requested) {
    const KeyId key = side.model.subject();
    if (!key || !side.status().is_client()) return;
    clients_[side.name()].records_requests = true;
    const NameTuple id{side.name(), requested.ability, {}, key.index};
    if (verdicts_.erase(id) != 0 || !roster.worth_waiting_for_servers()) return;
    requests_[id] = true;
    purge_.when_due(requests_, [&](const auto& entry) {
      return roster.side(entry.first.first).is_long_served(entry.first.number);
    });
  }

  void on(Roster& roster, Side& client, const ServerAct& act) {
    if (!act.is_verdict()) return;
    std::optional<KeyIndex>& newest = clients_[client.name()].newest_verdict;
    const bool may_be_repeat = newest >= act.index;
    newest = std::max(newest, std::optional(act.index));
    const NameTuple id{client.name(), act.what, {}, act.index};
    if (requests_.erase(id) != 0 || (!roster.may_testify(client) && !client.status().whole())) return;
    if (client.model.keys().was_requested(act.index, act.what)) return;
    if (!act.is_predicted_ability || (may_be_repeat && client.has_lapped(act.index))) return;
    verdicts_.try_emplace(id, act);
  }

  std::size_t unpaired() const { return requests_.size() + verdicts_.size(); }

  void finish(Roster& roster) {
    std::vector<std::pair<Name, const ServerAct*>> alone;
    for (const auto& [id, act] : verdicts_) alone.emplace_back(id.first, &act);
    std::ranges::sort(
        alone, {}, [](const auto& each) { return std::tuple(each.second->server.text(), each.second->seq); });
    for (const auto& [name, act] : alone) {
      Side& client = roster.side(name);
      Side& server = roster.side(act->server);
      if (!client.status().whole() || client.out_of_step || client.model.keys().went_back()) continue;
      if (client.model.keys().clock().started() && !clients_[name].records_requests) {
        client.check.skip(kInfo, "records no requests", 0);
      } else if (client.named_by.size() > 1 &&
                 client.model.keys().clock().newest() - client.model.keys().clock().first() > kHalfLap) {
        client.check.skip(kInfo, kSeveralServersAndLaps);
      } else {
        const KeyId id{name, act->index};
        roster.report_paired(
            client, server, kInfo,
            {.seq = act->seq,
             .time = act->time,
             .about = key_concern(id),
             .actor = act->actor,
             .concerns = {.ability = act->what},
             .message = fmt::format("the server {} {} under key {}, which {} never requested",
                                    act->kind == ServerAct::Kind::accepted ? "accepted" : "refused",
                                    act->what.text(), id.number(), name.text())});
      }
    }
  }

 private:
  struct Client {
    bool records_requests = false;
    std::optional<KeyIndex> newest_verdict;
  };

  NameMap<Client> clients_;
  // Each side's half that the other has yet to match, by client, ability and key index.
  TupleMap<bool> requests_;
  TupleMap<ServerAct> verdicts_;
  Purge purge_;
};

struct UnknownClient {
  static constexpr RuleInfo kInfo{
      .name = "unknown-client",
      .severity = Severity::warning,
      .needs = Needs::both_sides,
      .fires_when =
          "A server names a client that is no source of the match, while a client that got answers is never "
          "named. It fires once for a match, and the rules that pair keys are off for each such client. "
          "Every server's recording must be whole.",
      .cause =
          "the server calls its client by a player's name or a connection's number, not by its source's name",
      .help = "have each client send its source's full name, with any suffix, and give that as `client`",
      .example = R"({"source":"player-1","type":"source_started","role":"client"}
{"source":"player-1","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"player-1","type":"activation_confirmed","ability":"dash","key":1}
{"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"activation_accepted","client":"alice","actor":"hero","ability":"dash","key":1}
{"source":"server","type":"source_stopped"}
)"};

  using Hears = List<>;

  static std::size_t unpaired() { return 0; }

  static void finish(Roster& roster) {
    const Side* unnamed = nullptr;
    const Side* stranger = nullptr;
    const Side::Naming* first = nullptr;
    const auto rank = [](const Side::Naming& naming) {
      return std::tuple(naming.server->name().text(), naming.seq);
    };
    for (const Side* side : roster.sides()) {
      if (roster.is_misnamed(*side) && (unnamed == nullptr || side->name().text() < unnamed->name().text()))
        unnamed = side;
      if (side->source->present) continue;
      for (const Side::Naming& naming : side->named_by) {
        if (first != nullptr && rank(*first) < rank(naming)) continue;
        first = &naming;
        stranger = side;
      }
    }
    if (unnamed == nullptr) return;
    first->server->check.report(
        kInfo, {.seq = first->seq,
                .time = first->time,
                .message = fmt::format("the server names a client {}, which is no source, and never names {}",
                                       stranger->name().text(), unnamed->name().text())});
  }
};

}  // namespace hindsight::replay::rules

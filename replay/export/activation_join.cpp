#include "replay/export/activation_join.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "replay/check/source_start.hpp"
#include "replay/export/client_requests.hpp"
#include "replay/match/wall_time.hpp"

namespace hindsight::replay {
namespace {

// The recorded clients of a match, each opened when it is first needed.
class RecordedClients {
 public:
  RecordedClients(const Match& match, const RowSink& sink) : match_(&match), sink_(&sink) {}

  void add(std::size_t source) { clients_[match_->sources()[source].text()].source = source; }

  // Null if no such client was recorded.
  ClientRequests* find(Name name) {
    Client* client = find_in(clients_, name.text());
    return client != nullptr ? &open(*client) : nullptr;
  }

  // Every server has been read.
  void finish() {
    for (auto& [name, client] : clients_) {
      open(client).give_up_before(kAfterAllKeys);
      client.requests->read_to_end();
    }
  }

 private:
  struct Client {
    std::size_t source = 0;
    std::unique_ptr<ClientRequests> requests;
  };

  ClientRequests& open(Client& client) {
    if (!client.requests) client.requests = std::make_unique<ClientRequests>(*match_, client.source, *sink_);
    return *client.requests;
  }

  const Match* match_;
  const RowSink* sink_;
  std::map<std::string_view, Client> clients_;
};

// Takes one server's verdicts on one client to that client's requests. One with no request is a row alone.
class VerdictRelay {
 public:
  // `client` is null if it was not recorded. After the last server, no other can answer what it passes over.
  VerdictRelay(ClientRequests* client, bool is_last_server, const RowSink& sink)
      : client_(client), is_last_server_(is_last_server), sink_(&sink) {}

  KeyClock& clock() { return clock_; }

  void take(const ActivationRow& row) {
    if (row.key != 0) return take_keyed(row);
    if (client_ == nullptr) return (*sink_)(row);
    keyless_.push_back(row);
    if (keyless_.size() == kMostKeyless) place_keyless(kAfterAllKeys);
  }

  void finish() {
    if (client_ == nullptr) return;
    place_keyless(kAfterAllKeys);
    if (is_last_server_) client_->give_up_before(kAfterAllKeys);
    client_->read_to_end();
  }

 private:
  // How many keys late a server may answer a request, and still have its verdict joined to it.
  static constexpr KeyIndex kLatestAnswer = 1024;
  static constexpr std::size_t kMostKeyless = 256;

  void take_keyed(const ActivationRow& row) {
    const KeyIndex own_index = clock_.advance(row.key);
    // A request that was sent again is still one request.
    const std::pair request(own_index, row.ability);
    if (std::exchange(latest_, request) == request) return;
    if (client_ == nullptr) return (*sink_)(row);

    if (!offset_) offset_ = offset_for(row, own_index);
    const KeyIndex index = own_index + (run_of(own_index) == 0 ? *offset_ : run_of(*offset_) * kRunLength);
    place_keyless(index);
    if (is_last_server_) client_->give_up_before(index - kLatestAnswer);
    const bool is_new_key = index > newest_ && !client_->went_back();
    newest_ = std::max(newest_, index);
    // An older key's request has had its row already.
    if (!client_->answer(index, row.ability, row.verdict) && is_new_key) (*sink_)(row);
  }

  // How far the client's count is ahead of this server's. It may have played on another server before.
  KeyIndex offset_for(const ActivationRow& first, KeyIndex own_index) {
    if (const std::optional<KeyIndex> index = client_->find_unanswered(first.key, first.ability))
      return *index - own_index;
    const KeyIndex client_first = client_->first_index().value_or(clock_.first());
    return as_client_counts(clock_.first(), client_first, clock_.first()) - clock_.first();
  }

  // A verdict with no key can be placed only by the keyed ones on either side of it.
  void place_keyless(KeyIndex next) {
    for (const ActivationRow& row : keyless_) {
      if (!client_->answer_keyless(newest_, next, row.ability, row.verdict)) (*sink_)(row);
    }
    keyless_.clear();
  }

  ClientRequests* client_;
  bool is_last_server_;
  const RowSink* sink_;
  KeyClock clock_;
  std::pair<KeyIndex, Name> latest_{};  // The latest verdict's key, as the server counts, and its ability.
  std::optional<KeyIndex> offset_;
  KeyIndex newest_ = kBeforeAllKeys;  // Of the verdicts so far, as the client counts.
  std::vector<ActivationRow> keyless_;
};

void read_server(const Match& match, std::size_t source, bool is_last, RecordedClients& clients,
                 const RowSink& sink) {
  const Name server = match.sources()[source];
  std::map<std::string_view, VerdictRelay> relays;
  const auto relay_to = [&](Name client) -> VerdictRelay& {
    if (VerdictRelay* known = find_in(relays, client.text())) return *known;
    return relays.try_emplace(client.text(), clients.find(client), is_last, sink).first->second;
  };
  for (const auto events = match.read(source); const Event* event = events->next();) {
    const auto take = [&](const auto& body, const ServerVerdict& verdict) {
      relay_to(body.client)
          .take(
              {source, event->seq, event->time, body.client, body.actor, body.ability, body.key, 0, verdict});
    };
    if (const auto* accepted = std::get_if<event::ActivationAccepted>(&event->body)) {
      take(*accepted, {server, true});
    } else if (const auto* refused = std::get_if<event::ActivationRefused>(&event->body)) {
      take(*refused, {server, false, refused->reason, refused->blocked_by});
    } else if (const auto* opened = std::get_if<event::WindowOpened>(&event->body)) {
      if (opened->client && opened->key != 0) relay_to(opened->client).clock().advance(opened->key);
    } else if (const auto* ended = std::get_if<event::WorldEnded>(&event->body)) {
      if (VerdictRelay* relay = ended->client ? find_in(relays, ended->client.text()) : nullptr)
        relay->clock().allow_restart();
      if (ended->client) continue;
      for (auto& [client, relay] : relays) relay.clock().allow_restart();
    }
  }
  for (auto& [client, relay] : relays) relay.finish();
}

}  // namespace

void for_each_activation(const Match& match, const RowSink& sink) {
  RecordedClients clients(match, sink);
  // In the order in which they started, which is the order in which a client that travels meets them.
  std::multimap<std::optional<WallTime>, std::size_t> servers;
  for (std::size_t source = 0; source < match.sources().size(); ++source) {
    SourceStream stream;
    std::optional<WallTime> started;
    for (const auto events = match.read(source); !stream.status().role;) {
      const Event* event = events->next();
      if (event == nullptr) break;
      if (stream.advance(*event).last == 0) started = SourceStart::of(*event).wall_time;
    }
    if (stream.status().is_client()) clients.add(source);
    if (stream.status().is_server()) servers.emplace(start_time(match, source, started), source);
  }
  std::size_t left = servers.size();
  for (const auto& [started, source] : servers) read_server(match, source, --left == 0, clients, sink);
  clients.finish();
}

}  // namespace hindsight::replay

#include <memory>
#include <utility>

#include <hindsight/prediction/client.hpp>

#include "prediction/client/client_side.hpp"

namespace hindsight::prediction {

using detail::ClientSide;
using detail::When;

Batch::Batch(Client& client) : side_(client.side()) { side_.outbox.begin_batch(); }
Batch::~Batch() { side_.outbox.end_batch(); }

Client::Client(const Rulebook& rules, std::string_view name, Settings settings)
    : Peer(std::make_unique<ClientSide>(*this, rules, name, std::move(settings))) {}

ClientSide& Client::side() const { return static_cast<ClientSide&>(Peer::side()); }

Drop Client::receive(const Packet& packet) { return side().receive(packet); }
void Client::take_packets(std::vector<Packet>& packets) { side().take_packets(packets); }
void Client::disconnect() { side().disconnect(); }
void Client::reconnect() { side().reconnect(); }
std::string_view Client::mismatch() const { return side().mismatch; }

Window Client::open_window(std::string_view command) { return side().open_window(command); }

void Client::mark_stale(Key key) {
  detail::KeyRecord* record = key.server_initiated ? nullptr : side().keys.find(key.number);
  if (record != nullptr) record->marked_stale = true;
}

std::size_t Client::pending_keys() const { return side().keys.count_pending(); }

Refusal Client::on_rejected(Key key, std::function<void()> callback) {
  return side().bind(key, When::rejected, std::move(callback));
}

Refusal Client::on_caught_up(Key key, std::function<void()> callback) {
  return side().bind(key, When::caught_up, std::move(callback));
}

Refusal Client::on_resolved(Key key, std::function<void()> callback) {
  return side().bind(key, When::resolved, std::move(callback));
}

Handle Client::record_action(ActionId action, ActorId actor, Key key, Site site) {
  return side().record_action(action, actor, key, site);
}

void Client::record_action_end(Handle action, ActionEnd cause) {
  if (action != Handle::none) side().journal.action_ended(action, cause);
}

}  // namespace hindsight::prediction

#include <cmath>
#include <memory>
#include <utility>

#include <hindsight/prediction/server.hpp>

#include "prediction/server/server_side.hpp"

namespace hindsight::prediction {

using detail::Actor;
using detail::Connection;
using detail::ServerSide;

Server::Server(const Rulebook& rules, const Settings& settings)
    : Peer(std::make_unique<ServerSide>(*this, rules, settings)) {}

ServerSide& Server::side() const { return static_cast<ServerSide&>(Peer::side()); }

ClientId Server::connect(std::string_view name) { return side().connect(name); }
void Server::disconnect(ClientId client) { side().disconnect(client); }
Drop Server::receive(ClientId from, const Packet& packet) { return side().receive(from, packet); }

void Server::take_packets(ClientId to, std::vector<Packet>& packets) { side().take_packets(to, packets); }

bool Server::is_up_to_date(ClientId client) const {
  const Connection* connection = side().find_connection(client);
  return connection != nullptr && connection->held.empty() && connection->deferred.empty() &&
         connection->replicator.is_up_to_date();
}

std::string_view Server::mismatch(ClientId client) const { return side().mismatch(client); }

ActorId Server::spawn(std::string_view name, ClientId owner) { return side().spawn(name, owner); }

void Server::despawn(ActorId actor) {
  if (Actor* found = side().world.find(actor)) side().despawn_everywhere(*found);
}

ClientId Server::owner(ActorId actor) const {
  const Actor* found = side().world.find(actor);
  return found != nullptr ? found->owner : ClientId::none;
}

Refusal Server::grant(ActorId actor, AbilityId ability) {
  Actor* found = side().world.find(actor);
  if (found == nullptr) return Refusal::unknown_actor;
  if (rules().find(ability) == nullptr) return Refusal::not_defined;
  if (detail::find_grant(*found, ability) != nullptr) return Refusal::none;
  side().grant(*found, ability);
  side().tell_owner(*found, detail::granting(found->grants.back()));
  return Refusal::none;
}

Refusal Server::set_level(ActorId actor, AbilityId ability, int level) {
  Actor* found = side().world.find(actor);
  if (found == nullptr) return Refusal::unknown_actor;
  detail::Grant* grant = detail::find_grant(*found, ability);
  if (grant == nullptr) return Refusal::not_granted;
  if (level < 1) return Refusal::bad_value;
  grant->level = level;
  side().tell_owner(*found, detail::granting(*grant));
  return Refusal::none;
}

Refusal Server::revoke(ActorId actor, AbilityId ability) {
  Actor* found = side().world.find(actor);
  if (found == nullptr) return Refusal::unknown_actor;
  if (detail::find_grant(*found, ability) == nullptr) return Refusal::not_granted;
  // The owner is told first, in case the ability grants itself again as it ends.
  side().tell_owner(*found, {.kind = CallKind::revoked, .ability = ability});
  side().revoke(*found, ability);
  return Refusal::none;
}

Refusal Server::set_base(ActorId actor, AttributeId attribute, double value) {
  Actor* found = side().world.find(actor);
  if (found == nullptr) return Refusal::unknown_actor;
  if (rules().find(attribute) == nullptr) return Refusal::not_defined;
  if (!std::isfinite(value)) return Refusal::bad_value;
  const ServerSide::GameCall game_call(side());
  side().world.set_base(*found, attribute, value);
  side().raise_version(*found);
  return Refusal::none;
}

Refusal Server::set_tag(ActorId actor, TagId tag, bool present) {
  Actor* found = side().world.find(actor);
  if (found == nullptr) return Refusal::unknown_actor;
  if (rules().find(tag) == nullptr) return Refusal::not_defined;
  const ServerSide::GameCall game_call(side());
  if (side().world.set_tag(*found, tag, present)) side().raise_version(*found);
  return Refusal::none;
}

Window Server::open_window(Key key) { return side().adopt(key); }

}  // namespace hindsight::prediction

#include "prediction/server/server_side.hpp"

#include <algorithm>
#include <utility>

#include "prediction/actors/attribute_math.hpp"
#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction::detail {
namespace {

void show(Connection& to, Actor& actor) {
  const bool owns = actor.owner == to.id;
  to.outbox.send({.kind = CallKind::spawned,
                  .actor = actor.id,
                  .controlled = owns,
                  .text = actor.name,
                  .count = to.replicator.show(actor)});
  if (!owns) return;
  for (const Grant& grant : actor.grants) {
    Call call = granting(grant);
    call.actor = actor.id;
    to.outbox.send(std::move(call));
  }
}

// The keys of a connection that is gone mean nothing to the next.
void forget_keys_of(ClientId client, Actor& actor) {
  const auto forget = [client](auto& holder) {
    if (holder.key.connection == client) holder.key = {};
  };
  std::ranges::for_each(actor.effects, forget);
  std::ranges::for_each(actor.recent_cues, forget);
}

}  // namespace

ServerSide::ServerSide(Peer& owner, const Rulebook& rulebook, const Settings& chosen)
    : Side(owner, rulebook, chosen, {}, static_cast<bool>(chosen.hooks.on_cue)) {}

Connection* ServerSide::find_connection(ClientId client) {
  const std::size_t index = static_cast<std::size_t>(client) - 1;
  return index < connections_.size() && connections_[index]->connected ? connections_[index].get() : nullptr;
}

std::string_view ServerSide::mismatch(ClientId client) const {
  const std::size_t index = static_cast<std::size_t>(client) - 1;
  return index < connections_.size() ? std::string_view(connections_[index]->mismatch) : std::string_view();
}

ClientId ServerSide::connect(std::string_view name) {
  const GameCall game_call(*this);
  const std::size_t index = std::ranges::find(connections_, name, &Connection::name) - connections_.begin();
  const auto id = static_cast<ClientId>(index + 1);
  if (index == connections_.size()) {
    connections_.push_back(std::make_unique<Connection>(Connection{id, std::string(name)}));
    journal.add_client(name.empty() ? "(unnamed)" : name);
  }
  disconnect(id);
  Connection& connection = *connections_[index];
  connection.connected = true;
  connection.mismatch.clear();
  connection.outbox.greet(digest);
  connection.allowance = settings.call_burst;
  connection.allowance_at = now;
  for (auto& [actor_id, actor] : world.actors()) {
    if (actor.alive) introduce(connection, actor);
  }
  return id;
}

void ServerSide::disconnect(ClientId client) {
  const GameCall game_call(*this);
  Connection* connection = find_connection(client);
  if (connection == nullptr) return;
  *connection = Connection{client, connection->name};
  for (auto& [id, actor] : world.actors()) {
    // The loop goes by index, since an ability that ends may grant or revoke.
    for (std::size_t i = actor.grants.size(); actor.owner == client && i-- > 0;) {
      if (i >= actor.grants.size()) continue;
      const AbilityId ability = actor.grants[i].ability;
      if (runs_on_both_sides(*rules.find(ability))) cancel(actor, ability, EndedBy::both_sides);
    }
  }
  for (auto& [id, actor] : world.actors()) forget_keys_of(client, actor);
}

// The game is first asked who may see an actor when packets are taken, by when it has put the actor
// somewhere.
void ServerSide::introduce(Connection& to, Actor& actor) const {
  to.replicator.add_actor(actor);
  if (!settings.hooks.can_see || actor.owner == to.id) show(to, actor);
}

void ServerSide::update_visibility(Connection& to) {
  for (auto& [id, actor] : world.actors()) {
    if (!actor.alive || actor.owner == to.id) continue;
    const bool may_see = settings.hooks.can_see(to.id, id);
    // The hook is the game's code, which may have despawned the actor or dropped the client.
    if (!actor.alive || !to.connected) continue;
    const bool sees = to.replicator.is_shown(id);
    if (may_see && !sees) show(to, actor);
    if (!may_see && sees) to.outbox.send({.kind = CallKind::despawned, .actor = id});
    if (!may_see) to.replicator.hide(actor);
  }
}

void ServerSide::take_packets(ClientId to, std::vector<Packet>& packets) {
  Connection* connection = find_connection(to);
  if (connection == nullptr) return packets.clear();
  if (settings.hooks.can_see) {
    const GameCall game_call(*this);
    update_visibility(*connection);
  }
  acknowledge_used_keys(*connection);
  connection->outbox.take(packets);
  StateUpdate blank{.through = connection->handled_key};
  for (const DeferredKey& key : connection->deferred) blank.deferred.push_back(key.number);
  connection->replicator.send_updates({rules, settings, to, now}, std::move(blank), packets);
}

void ServerSide::raise_version(Actor& actor) {
  ++actor.version;
  if (Connection* connection = find_connection(key_in_scope().connection))
    connection->replicator.changed_under_key(actor);
}

void ServerSide::before_change_hooks(Actor& actor) {
  if (!actor.alive) return;
  activities_.clear();
  for (const auto& running : actor.running)
    activities_.push_back({running->serial, running->ability, ActionId::none, running->started_at});
  actions.list(actor.id, activities_);
  if (std::ranges::equal(activities_, actor.activities, {}, &Activity::id, &Activity::id)) return;
  actor.activities = activities_;
  actor.versions.activities = ++actor.version;
}

ActorId ServerSide::spawn(std::string_view name, ClientId owner) {
  const GameCall game_call(*this);
  if (static_cast<std::size_t>(owner) > connections_.size()) return ActorId::none;
  Actor& actor = world.spawn(static_cast<ActorId>(++spawned_), name);
  actor.owner = owner;
  actor.controlled = owner == ClientId::none;
  for (std::size_t i = 0; i < actor.bases.size(); ++i) {
    world.set_base(actor, attribute_at(i), rules.all<Attribute>()[i].initial, true);
  }
  actor.version = 1;
  for (const auto& connection : connections_) {
    if (connection->connected) introduce(*connection, actor);
  }
  return actor.id;
}

void ServerSide::despawn_everywhere(Actor& actor) {
  for (const auto& connection : connections_) {
    if (connection->replicator.is_shown(actor.id))
      connection->outbox.send({.kind = CallKind::despawned, .actor = actor.id});
    connection->replicator.remove_actor(actor.id);
  }
  despawn(actor);
}

void ServerSide::tell_owner(const Actor& actor, Call&& call) {
  call.actor = actor.id;
  if (Connection* connection = find_connection(actor.owner)) connection->outbox.send(std::move(call));
}

Result<Key> ServerSide::activate(Actor& actor, AbilityId ability, Forwarding forwarding,
                                 const GameEvent& event) {
  const NetPolicy policy = rules.find(ability)->policy;
  if (!actor.controlled && (policy == NetPolicy::local_predicted || policy == NetPolicy::local_only)) {
    if (forwarding == Forwarding::forbidden || find_connection(actor.owner) == nullptr)
      return Refusal::wrong_side;
    tell_owner(actor, {.kind = CallKind::forwarded, .ability = ability, .event = event});
    return Key{};
  }
  if (const Check check = check_activation(*this, actor, ability); check.refusal != Refusal::none) {
    return check.refusal;
  }
  return start_with_server_key(actor, ability, event);
}

Key ServerSide::start_with_server_key(Actor& actor, AbilityId ability, const GameEvent& event) {
  Key key{.server_initiated = true};
  do {
    key.number = newest_server_key_ = key_after(newest_server_key_);
  } while (find_running(&actor, ability, key) != nullptr);
  if (rules.find(ability)->policy == NetPolicy::server_initiated) {
    tell_owner(actor, {.kind = CallKind::confirmed, .ability = ability, .key = pack(key), .event = event});
  }
  const Window window = enter(key);
  start(actor, ability, key, event);
  return key;
}

Window ServerSide::send_value(const Running& running, Slot /*slot*/, SlotValue& value) {
  value.key = running.key;
  return enter(running.key);
}

Window ServerSide::adopt(Key key) {
  if (!is_client_key(key) || key.number > kLastKey || find_connection(key.connection) == nullptr)
    return enter({});
  journal.window_opened(key, 0);
  return enter(key);
}

void ServerSide::on_window_closed(Key key) {
  Connection* connection = find_connection(key.connection);
  if (connection != nullptr &&
      std::ranges::count(connection->deferred, key.number, &DeferredKey::number) == 0)
    connection->replicator.acknowledge(key.number);
}

void ServerSide::send_end(const Running& running, bool cancelled) {
  tell_owner(*running.actor, {.kind = CallKind::end,
                              .ability = running.ability,
                              .activation = pack(running.key, running.actor->owner),
                              .cancelled = cancelled,
                              .waited = running.waited});
}

}  // namespace hindsight::prediction::detail

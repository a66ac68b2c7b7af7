#include "prediction/server/server_side.hpp"

#include <algorithm>
#include <utility>

#include "prediction/actors/attribute_math.hpp"
#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction::detail {
namespace {

// The server keeps this many cues of each actor to replicate. A client that falls further behind misses the
// oldest.
constexpr std::size_t kRecentCues = 32;
// After a long pause, periods are made up for over several frames.
constexpr int kMaxPeriodsInFrame = 1000;
// Times this close count as equal, so that the last period is not lost to rounding when it falls on the
// expiry.
constexpr double kTimeSlack = 1e-6;

void introduce(Connection& to, const Actor& actor) {
  const bool owns = actor.owner == to.id;
  to.replicator.add_actor(actor);
  to.outbox.send({.kind = CallKind::spawned, .actor = actor.id, .controlled = owns, .text = actor.name});
  if (!owns) return;
  for (const Grant& grant : actor.grants) {
    to.outbox.send({.kind = CallKind::granted, .actor = actor.id, .ability = grant.ability});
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
  return index < connections_.size() && connections_[index].connected ? &connections_[index] : nullptr;
}

ClientId ServerSide::connect(std::string_view name) {
  const GameCall game_call(*this);
  const std::size_t index = std::ranges::find(connections_, name, &Connection::name) - connections_.begin();
  const auto id = static_cast<ClientId>(index + 1);
  if (index == connections_.size()) {
    connections_.push_back({id, std::string(name)});
    journal.add_client(name.empty() ? "(unnamed)" : name);
  }
  disconnect(id);
  Connection& connection = connections_[index];
  connection.connected = true;
  connection.allowance = settings.call_burst;
  connection.allowance_at = now;
  for (const auto& [actor_id, actor] : world.actors()) {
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

ActorId ServerSide::spawn(std::string_view name, ClientId owner) {
  if (static_cast<std::size_t>(owner) > connections_.size()) return ActorId::none;
  Actor& actor = world.spawn(static_cast<ActorId>(++spawned_), name);
  actor.owner = owner;
  actor.controlled = owner == ClientId::none;
  actor.version = 1;
  for (std::size_t i = 0; i < actor.bases.size(); ++i) {
    world.set_base(actor, attribute_at(i), rules.all<Attribute>()[i].initial, true);
  }
  for (Connection& connection : connections_) {
    if (connection.connected) introduce(connection, actor);
  }
  return actor.id;
}

void ServerSide::despawn_everywhere(Actor& actor) {
  for (Connection& connection : connections_) {
    if (!connection.connected) continue;
    connection.replicator.remove_actor(actor.id);
    connection.outbox.send({.kind = CallKind::despawned, .actor = actor.id});
  }
  despawn(actor);
}

void ServerSide::tell_owner(const Actor& actor, Call call) {
  call.actor = actor.id;
  if (Connection* connection = find_connection(actor.owner)) connection->outbox.send(std::move(call));
}

Result<Key> ServerSide::activate(Actor& actor, AbilityId ability, Forwarding forwarding) {
  const NetPolicy policy = rules.find(ability)->policy;
  if (!actor.controlled && (policy == NetPolicy::local_predicted || policy == NetPolicy::local_only)) {
    if (forwarding == Forwarding::forbidden || find_connection(actor.owner) == nullptr)
      return Refusal::wrong_side;
    tell_owner(actor, {.kind = CallKind::forwarded, .ability = ability});
    return Key{};
  }
  if (const Check check = check_activation(*this, actor, ability); check.refusal != Refusal::none) {
    return check.refusal;
  }
  return start_with_server_key(actor, ability);
}

Key ServerSide::start_with_server_key(Actor& actor, AbilityId ability) {
  Key key{.server_initiated = true};
  do {
    key.number = newest_server_key_ = key_after(newest_server_key_);
  } while (find_running(&actor, ability, key) != nullptr);
  if (rules.find(ability)->policy == NetPolicy::server_initiated) {
    tell_owner(actor, {.kind = CallKind::confirmed, .ability = ability, .key = pack(key)});
  }
  const Window window = enter(key);
  start(actor, ability, key);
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
  if (Connection* connection = find_connection(key.connection))
    connection->replicator.acknowledge(key.number);
}

void ServerSide::send_end(const Running& running, bool cancelled) {
  tell_owner(*running.actor, {.kind = CallKind::end,
                              .ability = running.ability,
                              .activation = pack(running.key, running.actor->owner),
                              .cancelled = cancelled});
}

Result<Handle> ServerSide::apply_checked(Actor& target, ActiveEffect effect, Site site) {
  const Effect& definition = *rules.find(effect.effect);
  effect.origin = Origin::authority;
  effect.order = ++effects_applied_;
  ++target.version;
  if (!is_instant(definition)) {
    if (is_periodic(definition)) effect.next_period_at = now + definition.period;
    return world.add(target, effect, site);
  }
  const Handle handle = world.execute(target, effect, site);
  for (const CueId cue : definition.cues) {
    if (rules.find(cue) == nullptr) continue;
    if (target.recent_cues.size() == kRecentCues) target.recent_cues.erase(target.recent_cues.begin());
    target.recent_cues.push_back({target.version, cue, effect.key});
    world.play(target, cue, CuePhase::executed, Origin::authority, effect.key);
  }
  return handle;
}

void ServerSide::run_periods(Actor& actor) {
  for (ActiveEffect& effect : actor.effects) {
    const double until = std::min(now, effect.expires_at) + kTimeSlack;
    for (int count = 0; effect.next_period_at <= until && count < kMaxPeriodsInFrame; ++count) {
      effect.next_period_at += rules.find(effect.effect)->period;
      world.execute(actor, {.effect = effect.effect,
                            .origin = Origin::authority,
                            .magnitude = effect.magnitude,
                            .order = ++effects_applied_});
      ++actor.version;
    }
  }
}

void ServerSide::advance() {
  const auto has_expired = [this](const ActiveEffect& effect) {
    return effect.expires_at <= now && effect.next_period_at > effect.expires_at + kTimeSlack;
  };
  for (auto& [id, actor] : world.actors()) {
    run_periods(actor);
    if (world.remove_if(actor, RemovalCause::expired, has_expired)) ++actor.version;
  }
}

}  // namespace hindsight::prediction::detail

// What the server does with a client's packets, none of which it trusts.

#include <algorithm>
#include <utility>

#include "prediction/abilities/game_events.hpp"
#include "prediction/abilities/tasks.hpp"
#include "prediction/actors/slot_value.hpp"
#include "prediction/keys/key_order.hpp"
#include "prediction/server/server_side.hpp"

namespace hindsight::prediction::detail {
namespace {

// Bounds the messages for one client that the game has yet to take. It leaves room for a verdict and an end
// for each key in flight.
constexpr std::size_t kMaxUnsentMessages = 4 * std::size_t{kMaxKeysInFlight};

bool is_well_formed(const Call& call, const std::optional<Key>& key) {
  if (!key || key->server_initiated || call.parent > kLastKey) return false;
  if (*key && call.parent != 0 && !is_newer(key->number, call.parent)) return false;
  switch (call.kind) {
    case CallKind::request:
      return true;
    case CallKind::window:
      return *key && call.text.size() <= kMaxPayloadBytes;
    case CallKind::data:
      return static_cast<std::size_t>(call.slot) < kSlots && unpack(call.activation);
    case CallKind::end:
      return !*key && unpack(call.activation);
    default:
      return false;
  }
}

}  // namespace

bool ServerSide::spend_allowance(Connection& from, std::size_t calls) const {
  const double earned = now > from.allowance_at ? (now - from.allowance_at) * settings.calls_per_second : 0;
  from.allowance = std::min(settings.call_burst, from.allowance + earned);
  from.allowance_at = now;
  if (from.allowance < static_cast<double>(calls)) return false;
  from.allowance -= static_cast<double>(calls);
  return true;
}

bool ServerSide::accepts_rulebook(Connection& from, const Digest& other) {
  std::string difference = other.empty() ? std::string() : find_mismatch(rules, digest, other);
  if (difference.empty()) return true;
  journal.note(from.name + " was refused: " + difference);
  disconnect(from.id);
  from.mismatch = std::move(difference);
  return false;
}

Drop ServerSide::receive(ClientId from, const Packet& packet) {
  const GameCall game_call(*this);
  Connection* connection = find_connection(from);
  if (connection == nullptr) return mismatch(from).empty() ? Drop::not_connected : Drop::other_rulebook;
  if (const auto* receipt = std::get_if<Receipt>(&packet)) {
    if (!spend_allowance(*connection, 1)) return Drop::flood;
    if (!accepts_rulebook(*connection, receipt->rulebook)) return Drop::other_rulebook;
    connection->replicator.confirm(*receipt);
    return Drop::none;
  }
  const auto* message = std::get_if<Message>(&packet);
  if (message == nullptr || message->calls.empty() || message->calls.size() > kMaxCalls)
    return Drop::malformed;
  if (!spend_allowance(*connection, message->calls.size()) ||
      connection->outbox.size() >= kMaxUnsentMessages) {
    return Drop::flood;
  }
  if (!accepts_rulebook(*connection, message->rulebook)) return Drop::other_rulebook;
  Drop result = Drop::none;
  for (const Call& call : message->calls) {
    const Drop drop = connection->connected ? receive_call(*connection, call) : Drop::not_connected;
    if (drop != Drop::none) result = drop;
    // A kind that is unknown spoils only its own call.
    if (drop != Drop::none && drop != Drop::unknown_target_kind) break;
  }
  return result;
}

Drop ServerSide::receive_call(Connection& from, const Call& call) {
  const std::optional<Key> key = unpack(call.key, from.id);
  if (!is_well_formed(call, key)) return Drop::malformed;
  if (check_event(rules, call.event) != Drop::none) return Drop::malformed;
  if (*key) {
    if (from.newest_key != 0 && !is_newer(key->number, from.newest_key)) return Drop::replayed;
    // Past this, a receipt could be taken for that of an earlier key with the same number.
    if (from.replicator.unconfirmed_keys() + from.held.size() + from.deferred.size() >= kLastKey - 1U)
      return Drop::flood;
    from.newest_key = key->number;
  }
  const Drop drop = call.kind == CallKind::data ? check_value(rules, call.value) : Drop::none;
  // Of bad data, only the key is kept, to be acknowledged.
  if (drop != Drop::none) {
    handle_or_hold(from, {.kind = CallKind::window, .parent = call.parent}, *key);
  } else {
    handle_or_hold(from, call, *key);
  }
  return drop;
}

void ServerSide::handle_call(Connection& from, const Call& call, Key key) {
  const bool orphaned = call.parent != 0 && from.rejected_keys[call.parent];
  if (key) from.rejected_keys[key.number] = orphaned;
  const Window window = adopt(key);
  if (call.kind == CallKind::data) {
    receive_data(from, call, key);
  } else if (call.kind == CallKind::request) {
    receive_request(from, call, key, orphaned);
  } else if (call.kind == CallKind::end) {
    if (Running* running = find_shared_activation(from, call)) receive_end(*running, call);
  } else if (!orphaned && !call.text.empty() && settings.hooks.on_command) {
    settings.hooks.on_command(from.id, call.text);
  }
  // The game may have connected the client afresh, and then the key is of the old connection.
  if (key && from.newest_key != 0) from.handled_key = key.number;
}

Check ServerSide::check_request(const Connection& from, const Call& call, Key key, bool orphaned) {
  Actor* actor = world.find(call.actor);
  if (orphaned) return {Refusal::parent_rejected};
  if (actor == nullptr) return {Refusal::unknown_actor};
  if (actor->owner != from.id) return {Refusal::not_controlled};
  if (find_grant(*actor, call.ability) == nullptr) return {Refusal::not_granted};
  const Ability& definition = *rules.find(call.ability);
  const bool has_key = static_cast<bool>(key);
  if (definition.policy == NetPolicy::local_only ||
      has_key != (definition.policy == NetPolicy::local_predicted)) {
    return {Refusal::wrong_side};
  }
  if (!has_key && !definition.triggered_by.empty()) return {Refusal::wrong_side};
  if (call.event != GameEvent() && !is_triggered_by(rules, definition, call.event.tag))
    return {Refusal::bad_value};
  if (find_running(actor, call.ability, key) != nullptr) return {Refusal::already_active};
  return check_activation(*this, *actor, call.ability);
}

void ServerSide::receive_request(Connection& from, const Call& call, Key key, bool orphaned) {
  const Check check = check_request(from, call, key, orphaned);
  if (!from.connected) return;  // The ability's own check may have disconnected the client.
  Actor* actor = world.find(call.actor);
  journal.answered(from.id, actor, {call.actor, call.ability, key, check.refusal}, check.blocked_by);
  Call verdict{
      .actor = call.actor, .ability = call.ability, .key = pack(key, from.id), .reason = check.refusal};
  if (check.refusal != Refusal::none) {
    if (key) from.rejected_keys[key.number] = true;
    verdict.kind = CallKind::rejected;
    from.outbox.send(std::move(verdict));
  } else if (key) {
    verdict.kind = CallKind::confirmed;
    from.outbox.send(std::move(verdict));
    start(*actor, call.ability, key, call.event);
  } else {
    start_with_server_key(*actor, call.ability, {});
  }
}

// Returns null unless the activation is running, and this client takes part in it.
Running* ServerSide::find_shared_activation(const Connection& from, const Call& call) {
  Running* running = find_running(world.find(call.actor), call.ability, *unpack(call.activation));
  const bool shared =
      running != nullptr && running->actor->owner == from.id && runs_on_both_sides(*running->definition);
  return shared ? running : nullptr;
}

// Data follows its request on an ordered channel. So if its activation is not running it never will be, and
// nothing is kept for it.
void ServerSide::receive_data(Connection& from, const Call& call, Key key) {
  Running* running = find_shared_activation(from, call);
  if (check_tasks_allowed(running) != Refusal::none) return;
  SlotValue value = call.value;
  value.key = key;
  // A cancelled signal would cancel the activation.
  if (call.slot != Slot::target && running->definition->cancelled_by == Authority::server)
    value.cancelled = false;
  running->slot(call.slot) = value;
  journal.data_received(*running, call.slot, value);
  defer_if_early(from, *running, call.slot, key);
  deliver_to_listeners(*this, *running, call.slot, value);
}

}  // namespace hindsight::prediction::detail

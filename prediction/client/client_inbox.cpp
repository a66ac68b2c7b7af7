// What a client does with the server's packets. Verdicts and catch-ups are recorded as they arrive, even ones
// that it has no use for: that is how replay gets to see a faulty link.

#include <algorithm>
#include <utility>

#include "prediction/abilities/checks.hpp"
#include "prediction/client/client_side.hpp"
#include "prediction/keys/key_order.hpp"
#include "prediction/replication/packet_size.hpp"

namespace hindsight::prediction::detail {

Drop ClientSide::receive(const Packet& packet) {
  const GameCall game_call(*this);
  if (!connected_) return mismatch.empty() ? Drop::not_connected : Drop::other_rulebook;
  Drop drop = Drop::malformed;
  if (const auto* update = std::get_if<StateUpdate>(&packet)) {
    drop = update->fragment ? receive_fragment(*update->fragment) : receive_state(*update);
  } else if (const auto* message = std::get_if<Message>(&packet)) {
    drop = receive_message(*message);
  }
  keys.retire();
  return drop;
}

Drop ClientSide::receive_message(const Message& message) {
  const bool is_first = !std::exchange(has_had_message_, true);
  if (message.rulebook.empty()) {
    if (is_first) journal.note("the rulebooks were not compared, since no digest came from the server");
  } else if (std::string difference = find_mismatch(rules, digest, message.rulebook); !difference.empty()) {
    journal.note(difference);
    disconnect();
    mismatch = std::move(difference);
    receipt_.rulebook = digest;
    receipt_.rulebook.resize(std::min(digest.size(), room_in_packet(settings) / sizeof digest[0]));
    return Drop::other_rulebook;
  }
  Drop drop = Drop::malformed;
  for (const Call& call : message.calls) {
    drop = connected_ ? receive_call(call) : Drop::not_connected;
    if (drop != Drop::none) break;
  }
  return drop;
}

Drop ClientSide::receive_fragment(const Fragment& fragment) {
  std::optional<StateUpdate> whole;
  const Drop drop = reassembly_.add(fragment, whole);
  return whole ? receive_state(*whole) : drop;
}

Drop ClientSide::receive_state(const StateUpdate& update) {
  const auto is_key = [](std::uint16_t number) { return number != 0 && number <= kLastKey; };
  // State may have overtaken its actor's spawn, and so the comparison of the rulebooks. Then it gets no
  // receipt, and the server sends it again.
  const auto is_state = [this](const ActorState& state) {
    return world.find(state.actor) == nullptr || replica_.is_well_formed(state);
  };
  if (!std::ranges::all_of(update.acknowledged, is_key) || !std::ranges::all_of(update.actors, is_state)) {
    return Drop::malformed;
  }
  // State first: the real thing is in place before catch-up takes the prediction away.
  for (const ActorState& state : update.actors) {
    if (Actor* actor = world.find(state.actor)) {
      replica_.update(*actor, state, update, now);
      receipt_.actors.push_back({actor->id, actor->version});
    }
  }
  for (const std::uint16_t number : update.acknowledged) {
    if (!connected_) break;
    receipt_.acknowledged.push_back(number);
    journal.caught_up(number);
    keys.catch_up(number);
  }
  // A prediction that the state includes would count twice until its acknowledgement came.
  for (const ActorState& state : update.actors) {
    if (Actor* actor = world.find(state.actor))
      view_.forget_if(*actor, RemovalCause::replicated,
                      [](const KnownEffect& known) { return known.superseded; });
  }
  return Drop::none;
}

Drop ClientSide::receive_call(const Call& call) {
  Actor* actor = world.find(call.actor);
  if (check_event(rules, call.event) != Drop::none) return Drop::malformed;
  switch (call.kind) {
    case CallKind::confirmed:
    case CallKind::rejected:
      return receive_verdict(call, actor);
    case CallKind::end: {
      const std::optional<Key> key = unpack(call.activation);
      if (!key || !*key) return Drop::malformed;
      if (Running* running = find_running(actor, call.ability, *key)) {
        // A client that started after the server did may be a step behind it.
        key->server_initiated && !call.cancelled ? follow_end(*running, {now, call.waited})
                                                 : end(*running, call.cancelled, EndedBy::other_side);
      } else if (call.cancelled) {
        actions.cancel({call.actor, call.ability, *key});
      }
      return Drop::none;
    }
    case CallKind::forwarded:
      if (actor != nullptr && actor->controlled && !is_too_deep() &&
          find_grant(*actor, call.ability) != nullptr)
        activate(*actor, call.ability, Forwarding::forbidden, call.event);
      return Drop::none;
    case CallKind::spawned:
      if (call.actor == ActorId::none || world.actors().contains(call.actor)) return Drop::malformed;
      actor = &world.spawn(call.actor, call.text);
      actor->controlled = call.controlled;
      actor->incarnation = call.count;
      return Drop::none;
    case CallKind::despawned:
      if (actor != nullptr) despawn(*actor);
      return Drop::none;
    case CallKind::granted:
      if (actor == nullptr || rules.find(call.ability) == nullptr) return Drop::malformed;
      if (find_grant(*actor, call.ability) == nullptr) grant(*actor, call.ability);
      find_grant(*actor, call.ability)->level = static_cast<int>(call.count + 1);
      return Drop::none;
    case CallKind::revoked:
      if (actor != nullptr) revoke(*actor, call.ability);
      return Drop::none;
    default:
      return Drop::malformed;
  }
}

Drop ClientSide::receive_verdict(const Call& call, Actor* actor) {
  const std::optional<Key> key = unpack(call.key);
  const bool confirmed = call.kind == CallKind::confirmed;
  if (!key || (confirmed ? !*key : key->server_initiated || call.reason == Refusal::none))
    return Drop::malformed;
  const Verdict verdict{call.actor, call.ability, *key, confirmed ? Refusal::none : call.reason};
  journal.verdict_arrived(actor, verdict);

  if (is_client_key(*key)) {
    KeyRecord* record = keys.find(key->number);
    if (record == nullptr || !record->unanswered || record->ability != call.ability) return Drop::replayed;
    record->unanswered = false;
    if (!confirmed) roll_back(key->number);
  } else if (confirmed) {
    start_server_initiated(actor, call, *key);
  }
  if (settings.hooks.on_verdict) settings.hooks.on_verdict(verdict);
  return Drop::none;
}

void ClientSide::roll_back(std::uint16_t number) {
  // The server refuses every request in the chain, so it need not hear of these ends.
  for (const KeyRecord& rejected : keys.reject(number)) {
    if (Running* running = find_running(world.find(rejected.actor), rejected.ability, {rejected.number})) {
      end(*running, true, EndedBy::both_sides);
    } else if (rejected.ability != AbilityId::none) {
      actions.cancel({rejected.actor, rejected.ability, {rejected.number}});
    }
  }
}

void ClientSide::start_server_initiated(Actor* actor, const Call& call, Key key) {
  const AbilityId ability = call.ability;
  if (actor == nullptr) return;
  const auto is_in_the_way = [ability](const auto& running) {
    return running->ability == ability && running->others_end &&
           running->definition->instancing == Instancing::per_actor;
  };
  const auto last = std::ranges::find_if(actor->running, is_in_the_way);
  if (last != actor->running.end()) end(**last, false, EndedBy::other_side);
  if (find_grant(*actor, ability) == nullptr) return;
  const Ability& definition = *rules.find(ability);
  if (definition.policy != NetPolicy::server_initiated || actor->running.size() >= 2 * kMaxActivations)
    return;
  if (definition.instancing == Instancing::per_actor && count_running(*actor, ability) != 0) return;
  const Window unpredicted = enter(key);
  start(*actor, ability, key, call.event);
}

}  // namespace hindsight::prediction::detail

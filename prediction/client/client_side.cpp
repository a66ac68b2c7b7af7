#include "prediction/client/client_side.hpp"

#include <algorithm>
#include <utility>

#include "prediction/abilities/checks.hpp"
#include "prediction/actors/attribute_math.hpp"
#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction::detail {

ClientSide::ClientSide(Peer& owner, const Rulebook& rulebook, std::string_view name, Settings chosen)
    : Side(owner, rulebook, std::move(chosen), name, true), replica_(rules, world) {}

Refusal ClientSide::check_usable(Key key) {
  if (!is_client_key(key)) return Refusal::no_key;
  const KeyRecord* record = keys.find(key.number);
  return record == nullptr || record->is_resolved() || record->marked_stale ? Refusal::stale_key
                                                                            : Refusal::none;
}

Result<Key> ClientSide::issue_key(Call& call) {
  if (!connected_) return Refusal::no_key;
  if (is_too_deep()) return Refusal::too_many;
  const std::uint16_t parent = innermost_window();
  if (parent != 0 && check_usable({parent}) != Refusal::none) return Refusal::stale_key;
  Actor* actor = call.kind == CallKind::request ? world.find(call.actor) : nullptr;
  while (!keys.is_full()) {
    KeyRecord& record = keys.issue(parent);
    const Key key{record.number, parent != 0 ? record.root : std::uint16_t{0}};
    replica_.on_key_issued(key.number);
    if (find_running(actor, call.ability, key) == nullptr) {
      journal.window_opened(key, parent);
      call.key = pack(key);
      call.parent = parent;
      return key;
    }
    // The number is skipped: its record is marked as finished, so that it holds up no other key.
    record.open = false;
    record.caught_up = true;
  }
  return Refusal::too_many;
}

void ClientSide::on_window_closed(Key key) {
  if (KeyRecord* record = keys.find(key.number)) record->open = false;
}

Window ClientSide::open_window(std::string_view command) {
  if (command.size() > kMaxPayloadBytes) return enter({});
  Call call{.kind = CallKind::window, .text = std::string(command)};
  const Result<Key> key = issue_key(call);
  if (key) outbox.send(std::move(call));
  return enter(key.value);
}

Result<Key> ClientSide::activate(Actor& actor, AbilityId ability, Forwarding forwarding) {
  const NetPolicy policy = rules.find(ability)->policy;
  const bool starts_here = policy == NetPolicy::local_predicted || policy == NetPolicy::local_only;
  if (!starts_here && forwarding == Forwarding::forbidden) return Refusal::wrong_side;
  if (const Check check = check_activation(*this, actor, ability); check.refusal != Refusal::none) {
    return check.refusal;
  }
  if (policy == NetPolicy::local_predicted) return activate_predicted(actor, ability);
  if (policy == NetPolicy::local_only) {
    const Window unpredicted = enter({});
    start(actor, ability, {});
  } else {
    journal.requested(actor, ability, {});
    outbox.send(
        {.kind = CallKind::request, .actor = actor.id, .ability = ability, .parent = innermost_window()});
  }
  return Key{};
}

Result<Key> ClientSide::activate_predicted(Actor& actor, AbilityId ability) {
  Call request{.kind = CallKind::request, .actor = actor.id, .ability = ability};
  const Result<Key> key = issue_key(request);
  if (!key) return key;
  KeyRecord& record = *keys.find(key.value.number);
  record.actor = actor.id;
  record.ability = ability;
  record.unanswered = true;
  const Window window = enter(key.value);
  journal.requested(actor, ability, key.value);
  outbox.send(std::move(request));
  start(actor, ability, key.value);
  return key;
}

Window ClientSide::send_value(const Running& running, Slot slot, SlotValue& value) {
  value.key = {};
  if (!runs_on_both_sides(*running.definition)) return enter({});
  Call call{.kind = CallKind::data,
            .actor = running.actor->id,
            .ability = running.ability,
            .activation = pack(running.key),
            .slot = slot,
            .value = value};
  // With no key to be had the server still needs the value, and the client just cannot predict on it.
  value.key = issue_key(call).value;
  journal.data_sent(running, slot, value);
  outbox.send(std::move(call));
  return enter(value.key);
}

void ClientSide::send_end(const Running& running, bool cancelled) {
  outbox.send({.kind = CallKind::end,
               .actor = running.actor->id,
               .ability = running.ability,
               .activation = pack(running.key),
               .cancelled = cancelled});
}

Result<Handle> ClientSide::apply_checked(Actor& target, ActiveEffect effect, Site site) {
  const Effect& definition = *rules.find(effect.effect);
  if (definition.damage) return Refusal::damage;
  if (is_periodic(definition)) return Refusal::periodic;
  if (const Refusal refusal = check_usable(effect.key); refusal != Refusal::none) return refusal;

  effect.origin = Origin::predicted;
  const Handle handle = world.add(target, effect, site);
  if (is_instant(definition)) {
    for (const CueId cue : definition.cues) replica_.predict_cue(target, cue, effect.key);
  }
  keys.bind({effect.key.number, When::resolved, [this, handle, id = target.id] {
               if (Actor* actor = world.find(id)) world.remove(*actor, handle, RemovalCause::rollback);
             }});
  return handle;
}

Refusal ClientSide::bind(Key key, When when, std::function<void()> callback) {
  if (!is_client_key(key)) return Refusal::no_key;
  const KeyRecord* record = keys.find(key.number);
  if (record == nullptr || record->is_resolved()) return Refusal::stale_key;
  if (callback) keys.bind({key.number, when, std::move(callback)});
  return Refusal::none;
}

Result<Handle> ClientSide::predict(ActionId action, ActorId actor, std::function<void()> undo, Site site) {
  const Action* definition = rules.find(action);
  if (definition == nullptr) return Refusal::not_defined;
  const Key key = key_in_scope();
  if (const Refusal refusal = check_usable(key); refusal != Refusal::none) return refusal;

  const Handle handle = record_action(action, actor, key, site);
  actions_.push_back({handle, now + definition->duration});
  const When when = definition->undo_on == UndoOn::reject ? When::rejected : When::resolved;
  keys.bind({key.number, when, [this, handle, undo = std::move(undo)] {
               if (end_action(handle, ActionEnd::rollback) && undo) undo();
             }});
  return handle;
}

Handle ClientSide::record_action(ActionId action, ActorId actor, Key key, Site site) {
  if (rules.find(action) == nullptr) return Handle::none;
  const Handle handle = world.next_handle();
  journal.action_predicted(handle, action, world.find(actor), key, site);
  return handle;
}

bool ClientSide::end_action(Handle action, ActionEnd cause) {
  const auto live = std::ranges::find(actions_, action, &LiveAction::handle);
  if (live == actions_.end()) return false;
  actions_.erase(live);
  journal.action_ended(action, cause);
  return true;
}

void ClientSide::advance() {
  for (auto& [id, actor] : world.actors()) {
    world.remove_if(actor, RemovalCause::expired, [this](const ActiveEffect& effect) {
      return effect.origin == Origin::predicted && effect.expires_at <= now;
    });
  }
  const auto is_over = [this](const LiveAction& action) { return action.finishes_at <= now; };
  for (const LiveAction& action : actions_) {
    if (is_over(action)) journal.action_ended(action.handle, ActionEnd::finished);
  }
  std::erase_if(actions_, is_over);
}

void ClientSide::take_packets(std::vector<Packet>& packets) {
  outbox.take(packets);
  if (!receipt_.actors.empty() || !receipt_.acknowledged.empty())
    packets.emplace_back(std::exchange(receipt_, {}));
}

void ClientSide::disconnect() {
  const GameCall game_call(*this);
  if (!std::exchange(connected_, false)) return;
  // Control is taken away before any callback runs, so that none can start an ability on a connection that is
  // gone.
  for (auto& [id, actor] : world.actors()) actor.controlled = false;
  keys.sweep([this](std::uint16_t number) { journal.swept(number); });
  for (auto& [id, actor] : world.actors()) despawn(actor);
  outbox.clear();
  receipt_ = {};
}

}  // namespace hindsight::prediction::detail

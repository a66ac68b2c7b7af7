#include "prediction/client/client_side.hpp"

#include <algorithm>
#include <utility>

#include "prediction/abilities/checks.hpp"
#include "prediction/keys/key_order.hpp"
#include "prediction/replication/packet_size.hpp"

namespace hindsight::prediction::detail {

ClientSide::ClientSide(Peer& owner, const Rulebook& rulebook, std::string_view name, Settings chosen)
    : Side(owner, rulebook, std::move(chosen), name, true),
      view_(rules, journal, world, keys, now),
      replica_(rules, world, view_) {
  outbox.greet(digest);
}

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

Result<Key> ClientSide::activate(Actor& actor, AbilityId ability, Forwarding forwarding,
                                 const GameEvent& event) {
  const NetPolicy policy = rules.find(ability)->policy;
  const bool starts_here = policy == NetPolicy::local_predicted || policy == NetPolicy::local_only;
  const bool may_ask = forwarding == Forwarding::allowed && rules.find(ability)->triggered_by.empty();
  if (!starts_here && !may_ask) return Refusal::wrong_side;
  if (const Check check = check_activation(*this, actor, ability); check.refusal != Refusal::none) {
    return check.refusal;
  }
  if (const std::vector<TagId>& tags = rules.find(ability)->cancels;
      policy == NetPolicy::local_predicted && !tags.empty()) {
    // These cancels go ahead of the request, since they tell the server how far the abilities had got.
    for (const TagId tag : tags) cancel_tagged(actor, tag);
    if (const Check check = check_activation(*this, actor, ability); check.refusal != Refusal::none)
      return check.refusal;
  }
  if (policy == NetPolicy::local_predicted) return activate_predicted(actor, ability, event);
  if (policy == NetPolicy::local_only) {
    const Window unpredicted = enter({});
    start(actor, ability, {}, event);
  } else {
    journal.requested(actor, ability, {});
    outbox.send(
        {.kind = CallKind::request, .actor = actor.id, .ability = ability, .parent = innermost_window()});
  }
  return Key{};
}

Result<Key> ClientSide::activate_predicted(Actor& actor, AbilityId ability, const GameEvent& event) {
  Call request{.kind = CallKind::request, .actor = actor.id, .ability = ability, .event = event};
  const Result<Key> key = issue_key(request);
  if (!key) return skip(actor.id, name_in(rules, ability), key.refusal, {});
  KeyRecord& record = *keys.find(key.value.number);
  record.actor = actor.id;
  record.ability = ability;
  record.unanswered = true;
  const Window window = enter(key.value);
  journal.requested(actor, ability, key.value);
  outbox.send(std::move(request));
  start(actor, ability, key.value, event);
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
            .value = value,
            .waited = running.waited};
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
               .cancelled = cancelled,
               .waited = running.waited});
}

Refusal ClientSide::bind(Key key, When when, std::function<void()> callback) {
  if (!is_client_key(key)) return Refusal::no_key;
  const KeyRecord* record = keys.find(key.number);
  if (record == nullptr || record->is_resolved()) return Refusal::stale_key;
  if (callback) keys.bind({key.number, when, std::move(callback)});
  return Refusal::none;
}

void ClientSide::take_packets(std::vector<Packet>& packets) {
  outbox.take(packets);
  // What does not fit in one receipt comes off its end, into others.
  const std::size_t room = room_in_packet(settings);
  const auto split_off = [](auto& items, std::size_t most) {
    const auto first = items.end() - static_cast<std::ptrdiff_t>(std::min(most, items.size()));
    std::vector taken(first, items.end());
    items.erase(first, items.end());
    return taken;
  };
  while (receipt_.actors.size() * kActorVersionBytes + receipt_.acknowledged.size() * kKeyBytes > room) {
    Receipt part{.actors = split_off(receipt_.actors, room / kActorVersionBytes), .extended = true};
    part.acknowledged =
        split_off(receipt_.acknowledged, (room - part.actors.size() * kActorVersionBytes) / kKeyBytes);
    packets.emplace_back(std::move(part));
  }
  if (receipt_.actors.empty() && receipt_.acknowledged.empty() && receipt_.rulebook.empty()) return;
  receipt_.extended = true;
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
  reassembly_ = {};
}

void ClientSide::reconnect() {
  if (std::exchange(connected_, true)) return;
  has_had_message_ = false;
  mismatch.clear();
  receipt_ = {};
  outbox.greet(digest);
}

}  // namespace hindsight::prediction::detail

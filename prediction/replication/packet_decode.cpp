#include <cstring>
#include <utility>

#include <hindsight/prediction/packet.hpp>

#include "prediction/replication/state_packing.hpp"
#include "schemas/prediction_generated.h"

namespace hindsight::prediction {
namespace {

Vec3 from_wire(const wire::Vec3* vector) {
  return vector != nullptr ? Vec3{vector->x(), vector->y(), vector->z()} : Vec3{};
}

// Copies a verified buffer, and checks what the verifier does not: enums, alignment, and the total size. Many
// offsets can point at one large list, so a small buffer could otherwise unfold into gigabytes.
class PacketDecoder {
 public:
  explicit PacketDecoder(std::size_t bytes) : budget_(bytes) {}

  std::optional<Packet> read(const wire::Packet& root) {
    Packet packet;
    if (const auto* message = root.content_as_Message()) {
      packet = Message{list<Call>(message->calls()), list<std::uint16_t>(message->rulebook())};
    } else if (const auto* update = root.content_as_StateUpdate()) {
      packet = item(*update);
    } else if (const auto* receipt = root.content_as_Receipt()) {
      packet = Receipt{list<ActorVersion>(receipt->actors()), list<std::uint16_t>(receipt->acknowledged()),
                       receipt->extended(), list<std::uint16_t>(receipt->rulebook())};
    } else {
      valid_ = false;
    }
    return valid_ ? std::optional(std::move(packet)) : std::nullopt;
  }

 private:
  bool spend(std::size_t bytes) {
    valid_ = valid_ && bytes <= budget_;
    if (valid_) budget_ -= bytes;
    return valid_;
  }

  template <class Item, class Element>
  std::vector<Item> list(const flatbuffers::Vector<Element>* elements) {
    using Stored = std::remove_pointer_t<Element>;
    std::vector<Item> items;
    if (elements == nullptr) return items;
    valid_ = valid_ && reinterpret_cast<std::uintptr_t>(elements->Data()) % alignof(Stored) == 0;
    if (!spend(elements->size() * sizeof(Stored))) return items;
    items.reserve(elements->size());
    for (const auto element : *elements) {
      if constexpr (std::is_arithmetic_v<Element>) {
        items.push_back(static_cast<Item>(element));
      } else {
        items.push_back(item(*element));
      }
    }
    return items;
  }

  std::string text(const flatbuffers::String* bytes) {
    return bytes != nullptr && spend(bytes->size()) ? bytes->str() : std::string();
  }

  template <auto Last, class Raw>
  decltype(Last) enumerator(Raw value) {
    valid_ = valid_ && static_cast<unsigned>(value) <= static_cast<unsigned>(Last);
    return static_cast<decltype(Last)>(value);
  }

  Target item(const wire::Target& target) {
    switch (target.kind()) {
      case wire::TargetKind::hit:
        return Hit{from_wire(target.point()), from_wire(target.normal()), ActorId{target.actor()}};
      case wire::TargetKind::location:
        return Location{from_wire(target.point())};
      case wire::TargetKind::actor_list:
        return ActorList{list<ActorId>(target.actors())};
      case wire::TargetKind::custom:
        return CustomTarget{TargetKindId{target.custom_kind()}, text(target.bytes())};
    }
    // A kind from a newer build is the receiver's to report, like any that is not registered.
    return CustomTarget{};
  }

  Call item(const wire::Call& call) {
    Call result{.kind = enumerator<CallKind::revoked>(call.kind()),
                .actor = ActorId{call.actor()},
                .ability = AbilityId{call.ability()},
                .key = {call.key()},
                .parent = call.parent(),
                .activation = {call.activation()},
                .reason = enumerator<Refusal::immune>(call.reason()),
                .cancelled = call.cancelled(),
                .controlled = call.controlled(),
                .slot = enumerator<Slot::sync>(call.slot()),
                .text = text(call.text()),
                .waited = call.waited(),
                .count = call.count()};
    if (const wire::GameEvent* event = call.event()) {
      result.event = {TagId{event->tag()}, ActorId{event->instigator()}, event->magnitude(),
                      list<Target>(event->targets())};
    }
    if (const wire::SlotValue* value = call.value()) {
      result.value = {list<Target>(value->targets()), TagId{value->tag()}, from_wire(value->vector()),
                      value->cancelled()};
    }
    return result;
  }

  StateUpdate item(const wire::StateUpdate& update) {
    StateUpdate result{.acknowledged = list<std::uint16_t>(update.acknowledged()),
                       .through = update.through(),
                       .deferred = list<std::uint16_t>(update.deferred()),
                       .compact = update.compact()};
    if (update.packed() == nullptr) {
      result.actors = list<ActorState>(update.actors());
    } else if (auto states = detail::unpack_states(update.packed()->string_view())) {
      result.actors = std::move(*states);
    } else {
      valid_ = false;
    }
    if (const wire::Fragment* fragment = update.fragment())
      result.fragment = {fragment->serial(), fragment->index(), fragment->count(), text(fragment->bytes())};
    return result;
  }

  ActorState item(const wire::ActorState& state) {
    return {ActorId{state.actor()},
            state.version(),
            list<double>(state.bases()),
            list<TagId>(state.tags()),
            list<EffectState>(state.effects()),
            list<ExecutedCue>(state.cues())};
  }

  static EffectState item(const wire::EffectState& effect) {
    return {
        effect.order(), EffectId{effect.effect()}, {effect.key()}, effect.magnitude(), effect.remaining()};
  }

  static ExecutedCue item(const wire::ExecutedCue& cue) {
    return {cue.version(), CueId{cue.cue()}, {cue.key()}};
  }
  static ActorVersion item(const wire::ActorVersion& has) { return {ActorId{has.actor()}, has.version()}; }

  std::size_t budget_;
  bool valid_ = true;
};

}  // namespace

std::optional<Packet> decode(std::string_view bytes) {
  if (bytes.size() < 2 * sizeof(flatbuffers::uoffset_t) || bytes.size() > kMaxPacketBytes)
    return std::nullopt;
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::vector<std::uint64_t> aligned;
  if (reinterpret_cast<std::uintptr_t>(data) % alignof(std::uint64_t) != 0) {
    aligned.resize(bytes.size() / sizeof(std::uint64_t) + 1);
    data = static_cast<const std::uint8_t*>(std::memcpy(aligned.data(), data, bytes.size()));
  }
  // No table takes fewer than 8 bytes with its offset, unless it is shared.
  constexpr flatbuffers::uoffset_t kMaxDepth = 8;
  flatbuffers::Verifier verifier(data, bytes.size(), kMaxDepth,
                                 static_cast<flatbuffers::uoffset_t>(bytes.size() / 8));
  if (!wire::VerifyPacketBuffer(verifier)) return std::nullopt;
  return PacketDecoder(bytes.size()).read(*wire::GetPacket(data));
}

}  // namespace hindsight::prediction

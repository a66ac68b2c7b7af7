#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include <hindsight/prediction/packet.hpp>

#include "prediction/actors/slot_value.hpp"
#include "prediction/replication/packet_size.hpp"
#include "prediction/replication/state_packing.hpp"
#include "schemas/prediction_generated.h"

namespace hindsight::prediction {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

static_assert(static_cast<int>(wire::CallKind::MAX) == static_cast<int>(CallKind::revoked));
static_assert(static_cast<std::size_t>(wire::Slot::MAX) + 1 == detail::kSlots);

// Most packets are built here, with no allocation.
class StackAllocator final : public flatbuffers::Allocator {
 public:
  static constexpr std::size_t kBytes = 2048;

  std::uint8_t* allocate(std::size_t size) override {
    return size <= kBytes ? space_.data() : new std::uint8_t[size];
  }

  void deallocate(std::uint8_t* memory, std::size_t /*size*/) override {
    if (memory != space_.data()) delete[] memory;
  }

 private:
  alignas(8) std::array<std::uint8_t, kBytes> space_;
};

template <class Id>
auto raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

wire::Vec3 to_wire(Vec3 vector) { return {vector.x, vector.y, vector.z}; }

bool has_extensions(const ActorState& state) {
  const auto in_effect = [](const EffectState& effect) {
    return effect.duration || effect.instigator != ActorId::none || !effect.amounts.empty() || effect.place;
  };
  const auto in_cue = [](const ExecutedCue& cue) {
    return cue.instigator != ActorId::none || cue.magnitude != 1 || cue.place;
  };
  return !state.activities.empty() || state.incarnation != 0 || state.delta ||
         std::ranges::any_of(state.effects, in_effect) || std::ranges::any_of(state.cues, in_cue);
}

class PacketEncoder {
 public:
  explicit PacketEncoder(FlatBufferBuilder& builder) : builder_(builder) {}

  Offset<wire::Packet> operator()(const Message& message) {
    const auto calls = tables<wire::Call>(message.calls);
    return packet(wire::CreateMessage(builder_, calls, scalars<std::uint16_t>(message.rulebook)));
  }

  Offset<wire::Packet> operator()(const StateUpdate& update) {
    const auto actors = update.compact ? 0 : tables<wire::ActorState>(update.actors);
    std::string states;
    if (update.compact || std::ranges::any_of(update.actors, has_extensions))
      detail::pack_states(update.actors, states);
    const auto packed = text(states);
    const auto acknowledged = scalars<std::uint16_t>(update.acknowledged);
    const auto deferred = scalars<std::uint16_t>(update.deferred);
    const auto fragment = update.fragment ? table(*update.fragment) : 0;
    return packet(wire::CreateStateUpdate(builder_, actors, acknowledged, packed, update.through, deferred,
                                          update.compact, fragment));
  }

  Offset<wire::Packet> operator()(const Receipt& receipt) {
    const auto actors = structs<wire::ActorVersion>(receipt.actors, [](const ActorVersion& has) {
      return wire::ActorVersion(has.version, raw(has.actor));
    });
    const auto acknowledged = scalars<std::uint16_t>(receipt.acknowledged);
    return packet(wire::CreateReceipt(builder_, actors, acknowledged, receipt.extended,
                                      scalars<std::uint16_t>(receipt.rulebook)));
  }

 private:
  template <class Content>
  Offset<wire::Packet> packet(Offset<Content> content) {
    return wire::CreatePacket(builder_, wire::ContentTraits<Content>::enum_value, content.Union());
  }

  template <class Scalar, class Item>
  Offset<flatbuffers::Vector<Scalar>> scalars(const std::vector<Item>& items) {
    if (items.empty()) return {};
    return builder_.CreateVectorScalarCast<Scalar>(items.data(), items.size());
  }

  template <class Struct, class Item, class Convert>
  Offset<flatbuffers::Vector<const Struct*>> structs(const std::vector<Item>& items, Convert convert) {
    if (items.empty()) return {};
    Struct* place = nullptr;
    const auto list = builder_.CreateUninitializedVectorOfStructs(items.size(), &place);
    for (const Item& item : items) *place++ = convert(item);
    return list;
  }

  template <class Table, class Item>
  Offset<flatbuffers::Vector<Offset<Table>>> tables(const std::vector<Item>& items) {
    if (items.empty()) return {};
    if (items.size() == 1) {
      const Offset<Table> only = table(items.front());
      return builder_.CreateVector(&only, 1);
    }
    std::vector<Offset<Table>> offsets;
    offsets.reserve(items.size());
    for (const Item& item : items) offsets.push_back(table(item));
    return builder_.CreateVector(offsets);
  }

  Offset<flatbuffers::String> text(const std::string& bytes) {
    return bytes.empty() ? Offset<flatbuffers::String>() : builder_.CreateString(bytes);
  }

  Offset<wire::Target> table(const Target& target) {
    if (const auto* hit = std::get_if<Hit>(&target)) {
      const wire::Vec3 point = to_wire(hit->point);
      const wire::Vec3 normal = to_wire(hit->normal);
      return wire::CreateTarget(builder_, wire::TargetKind::hit, &point, &normal, raw(hit->actor));
    }
    if (const auto* location = std::get_if<Location>(&target)) {
      const wire::Vec3 point = to_wire(location->point);
      return wire::CreateTarget(builder_, wire::TargetKind::location, &point);
    }
    if (const auto* list = std::get_if<ActorList>(&target)) {
      const auto actors = scalars<std::uint32_t>(list->actors);
      return wire::CreateTarget(builder_, wire::TargetKind::actor_list, nullptr, nullptr, 0, actors);
    }
    const CustomTarget& custom = *std::get_if<CustomTarget>(&target);
    const auto bytes = text(custom.bytes);
    return wire::CreateTarget(builder_, wire::TargetKind::custom, nullptr, nullptr, 0, 0, raw(custom.kind),
                              bytes);
  }

  Offset<wire::SlotValue> table(const SlotValue& value) {
    const auto targets = tables<wire::Target>(value.targets);
    const wire::Vec3 vector = to_wire(value.vector);
    return wire::CreateSlotValue(builder_, targets, raw(value.tag), &vector, value.cancelled);
  }

  Offset<wire::GameEvent> table(const GameEvent& event) {
    return wire::CreateGameEvent(builder_, raw(event.tag), raw(event.instigator), event.magnitude,
                                 tables<wire::Target>(event.targets));
  }

  Offset<wire::Fragment> table(const Fragment& fragment) {
    return wire::CreateFragment(builder_, fragment.serial, fragment.index, fragment.count,
                                text(fragment.bytes));
  }

  Offset<wire::Call> table(const Call& call) {
    const auto value = call.kind == CallKind::data ? table(call.value) : Offset<wire::SlotValue>();
    const auto bytes = text(call.text);
    const auto event = call.event != GameEvent() ? table(call.event) : 0;
    return wire::CreateCall(builder_, static_cast<wire::CallKind>(call.kind), raw(call.actor),
                            raw(call.ability), call.key.bits, call.parent, call.activation.bits,
                            raw(call.reason), call.cancelled, call.controlled,
                            static_cast<wire::Slot>(call.slot), value, bytes, event, call.waited, call.count);
  }

  Offset<wire::ActorState> table(const ActorState& state) {
    const auto bases = scalars<double>(state.bases);
    const auto tags = scalars<std::uint16_t>(state.tags);
    const auto effects = structs<wire::EffectState>(state.effects, [](const EffectState& effect) {
      return wire::EffectState(effect.order, effect.key.bits, effect.magnitude, effect.remaining,
                               raw(effect.effect));
    });
    const auto cues = structs<wire::ExecutedCue>(state.cues, [](const ExecutedCue& cue) {
      return wire::ExecutedCue(cue.version, cue.key.bits, raw(cue.cue));
    });
    return wire::CreateActorState(builder_, raw(state.actor), state.version, bases, tags, effects, cues);
  }

  FlatBufferBuilder& builder_;
};

}  // namespace

std::size_t detail::encoded_size_bound(const ActorState& state, bool compact) {
  // A table with its offset, its vtable, and the lengths and padding of its four lists.
  constexpr std::size_t kTableBytes = 96;
  if (compact) return packed_size(state);
  return packed_size(state) + kTableBytes + state.bases.size() * sizeof(double) +
         state.tags.size() * sizeof(TagId) + state.effects.size() * sizeof(wire::EffectState) +
         state.cues.size() * sizeof(wire::ExecutedCue);
}

void encode(const Packet& packet, std::string& bytes) {
  StackAllocator allocator;
  FlatBufferBuilder builder(StackAllocator::kBytes, &allocator);
  wire::FinishPacketBuffer(builder, std::visit(PacketEncoder(builder), packet));
  bytes.assign(reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize());
}

}  // namespace hindsight::prediction

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <hindsight/prediction/ids.hpp>
#include <hindsight/prediction/key.hpp>
#include <hindsight/prediction/refusal.hpp>
#include <hindsight/prediction/target.hpp>

// What a client and the server send each other. A game needs only Packet, is_reliable, encode and decode; the
// fields are open for those who bring their own serialiser. If that leaves out the fields marked as
// extensions, the sides exchange whole states, and do without what those fields carry.

namespace hindsight::prediction {

inline constexpr std::size_t kMaxCalls = 16;             // In one Message.
inline constexpr std::size_t kMaxPacketBytes = 1 << 20;  // Encoded.

enum class CallKind : std::uint8_t {
  // From a client.
  request,  // actor, ability, key, parent, event
  window,   // key, parent, text (the command)
  data,     // actor, ability, activation, slot, value, key, parent, waited
  // From either side.
  end,  // actor, ability, activation, cancelled, waited
  // From the server.
  confirmed,  // actor, ability, key, event
  rejected,   // actor, ability, key, reason
  forwarded,  // actor, ability, event
  spawned,    // actor, text (its name), controlled, count (its incarnation)
  despawned,  // actor
  granted,    // actor, ability, count (its level, less 1)
  revoked,    // actor, ability
};

struct Call {
  CallKind kind = CallKind::request;
  ActorId actor = ActorId::none;
  AbilityId ability = AbilityId::none;
  PackedKey key{};
  std::uint16_t parent = 0;
  PackedKey activation{};
  Refusal reason = Refusal::none;
  bool cancelled = false;
  bool controlled = false;
  Slot slot = Slot::target;
  SlotValue value{};
  std::string text{};
  // Extensions.
  GameEvent event{};
  double waited = 0;  // How far the activation got through its delays, in seconds.
  std::uint32_t count = 0;

  friend bool operator==(const Call&, const Call&) = default;
};

// One call, or a batch of them. It needs a reliable, ordered channel.
struct Message {
  std::vector<Call> calls{};
  // An extension, in each side's first message: a digest of its rulebook.
  std::vector<std::uint16_t> rulebook{};

  friend bool operator==(const Message&, const Message&) = default;
};

struct EffectState {
  std::uint64_t order = 0;
  EffectId effect = EffectId::none;
  PackedKey key{};
  double magnitude = 1;
  double remaining = kForever;
  // Extensions, as in ActiveEffect.
  std::optional<double> duration{};  // Empty if it is the definition's.
  ActorId instigator = ActorId::none;
  std::vector<double> amounts{};
  std::optional<Vec3> place{};

  friend bool operator==(const EffectState&, const EffectState&) = default;
};

struct ExecutedCue {
  std::uint64_t version = 0;  // The actor's, once the cue had been executed.
  CueId cue = CueId::none;
  PackedKey key{};
  // Extensions, as in PlayedCue.
  ActorId instigator = ActorId::none;
  double magnitude = 1;
  std::optional<Vec3> place{};

  friend bool operator==(const ExecutedCue&, const ExecutedCue&) = default;
};

struct ActivityState {
  std::uint64_t id = 0;
  AbilityId ability = AbilityId::none;
  ActionId action = ActionId::none;
  double elapsed = 0;

  friend bool operator==(const ActivityState&, const ActivityState&) = default;
};

// Says that an ActorState has only what changed after a version that the client has.
struct Delta {
  std::uint64_t since = 0;
  std::vector<AttributeId> attributes{};  // One for each of the state's bases.
  // Whether the state has these lists. Its effects are then the new ones, and `kept` has the others' orders.
  bool tags = false;
  bool effects = false;
  bool activities = false;
  std::vector<std::uint64_t> kept{};

  friend bool operator==(const Delta&, const Delta&) = default;
};

// One actor as it is now, so a newer version makes every older one needless.
struct ActorState {
  ActorId actor = ActorId::none;
  std::uint64_t version = 0;
  std::vector<double> bases{};
  std::vector<TagId> tags{};
  std::vector<EffectState> effects{};
  std::vector<ExecutedCue> cues{};
  // Extensions.
  std::vector<ActivityState> activities{};
  std::uint32_t incarnation = 0;  // How many times the actor has been hidden from this client.
  std::optional<Delta> delta{};

  friend bool operator==(const ActorState&, const ActorState&) = default;
};

// Part of an encoded StateUpdate that was too large for one packet.
struct Fragment {
  std::uint32_t serial = 0;
  std::uint16_t index = 0;
  std::uint16_t count = 0;
  std::string bytes{};

  friend bool operator==(const Fragment&, const Fragment&) = default;
};

// Replicated state. It may be lost, repeated or reordered: the server sends it again until a Receipt comes.
struct StateUpdate {
  std::vector<ActorState> actors{};
  std::vector<std::uint16_t> acknowledged{};
  // Extensions. The states include what was done under the client's keys up to `through`, but for `deferred`.
  std::uint16_t through = 0;
  std::vector<std::uint16_t> deferred{};
  bool compact =
      false;  // The client has said that it is extended, so the encoding may be one that needs that.
  std::optional<Fragment> fragment{};

  friend bool operator==(const StateUpdate&, const StateUpdate&) = default;
};

struct ActorVersion {
  ActorId actor = ActorId::none;
  std::uint64_t version = 0;

  friend bool operator==(const ActorVersion&, const ActorVersion&) = default;
};

// The state that a client has. It too may be lost, repeated or reordered.
struct Receipt {
  std::vector<ActorVersion> actors{};
  std::vector<std::uint16_t> acknowledged{};
  // Extensions.
  bool extended = false;                  // The client reads the extensions.
  std::vector<std::uint16_t> rulebook{};  // Its digest, if it has refused the server's.

  friend bool operator==(const Receipt&, const Receipt&) = default;
};

using Packet = std::variant<Message, StateUpdate, Receipt>;

// Which channel it needs. On either, a packet must not outlive its connection.
inline bool is_reliable(const Packet& packet) { return std::holds_alternative<Message>(packet); }

// FlatBuffers. Replaces what `bytes` holds, and reuses its memory.
void encode(const Packet& packet, std::string& bytes);
// Safe on any bytes, at any alignment. Empty if they are not a packet.
std::optional<Packet> decode(std::string_view bytes);

// Why a packet, or the rest of it, was dropped. A correct peer on a correct link causes none of these, so the
// usual answer is to disconnect the sender.
enum class Drop : std::uint8_t {
  none,
  not_connected,
  malformed,
  unknown_target_kind,  // The data is dropped, and its key is still acknowledged.
  replayed,             // Its key is not newer than the client's last.
  flood,                // The client is past Settings::calls_per_second, or does not take what it is sent.
  other_rulebook,       // The sides were built with different rules, and this one has disconnected. See
                        // mismatch().
};

std::string_view to_string(Drop drop);

}  // namespace hindsight::prediction

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <hindsight/prediction/ids.hpp>
#include <hindsight/prediction/key.hpp>

namespace hindsight::prediction {

inline constexpr std::size_t kMaxTargets = 32;         // In one TargetData.
inline constexpr std::size_t kMaxTargetActors = 64;    // In one ActorList.
inline constexpr std::size_t kMaxPayloadBytes = 1024;  // In a CustomTarget or a window's command.

struct Vec3 {
  float x = 0;
  float y = 0;
  float z = 0;

  friend bool operator==(const Vec3&, const Vec3&) = default;
};

// What lies under the cursor.
struct Hit {
  Vec3 point{};
  Vec3 normal{};
  ActorId actor = ActorId::none;

  friend bool operator==(const Hit&, const Hit&) = default;
};

struct Location {
  Vec3 point{};

  friend bool operator==(const Location&, const Location&) = default;
};

struct ActorList {
  std::vector<ActorId> actors{};

  friend bool operator==(const ActorList&, const ActorList&) = default;
};

// A value of a kind that the game registered with Rulebook::target_kind.
struct CustomTarget {
  TargetKindId kind = TargetKindId::none;
  std::string bytes{};

  friend bool operator==(const CustomTarget&, const CustomTarget&) = default;
};

using Target = std::variant<Hit, Location, ActorList, CustomTarget>;
using TargetData = std::vector<Target>;

// Each activation has one slot for target data, and one for each generic signal.
enum class Slot : std::uint8_t { target, confirm, cancel, input_pressed, input_released, sync };

std::string_view to_string(Slot slot);

// What the controlling side put in a slot. On the server it is well formed, but still only a client's claim:
// check range and line of sight before acting on it.
struct SlotValue {
  TargetData targets{};
  TagId tag = TagId::none;  // The application tag.
  Vec3 vector{};            // A signal's payload.
  bool cancelled = false;   // The player backed out. Otherwise the value is confirmed.
  Key key{};                // The window that it came with.

  friend bool operator==(const SlotValue&, const SlotValue&) = default;
};

// Something that happened to an actor in the game, such as being hit. Its tag says what.
struct GameEvent {
  TagId tag = TagId::none;
  ActorId instigator = ActorId::none;
  double magnitude = 1;
  TargetData targets{};

  friend bool operator==(const GameEvent&, const GameEvent&) = default;
};

}  // namespace hindsight::prediction

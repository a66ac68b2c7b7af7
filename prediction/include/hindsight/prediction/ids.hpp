#pragma once

#include <cstdint>
#include <limits>

namespace hindsight::prediction {

// NOLINTBEGIN(performance-enum-size): these are numbers, of which only 0 has a name.

// Handed out by a Rulebook, so they mean the same on every side that builds the same one.
enum class AttributeId : std::uint16_t { none };
enum class TagId : std::uint16_t { none };
enum class CueId : std::uint16_t { none };
enum class EffectId : std::uint16_t { none };
enum class ActionId : std::uint16_t { none };
enum class AbilityId : std::uint16_t { none };
enum class TargetKindId : std::uint16_t { none };

// Handed out by the server, and the same on its clients. An actor's id is never used again.
enum class ActorId : std::uint32_t { none };
enum class ClientId : std::uint32_t { none };

// One applied effect or predicted action. It means something only on the side that made it.
enum class Handle : std::uint64_t { none };
// One waiting step of an activation.
enum class TaskId : std::uint64_t { none };

// NOLINTEND(performance-enum-size)

// A duration in seconds that never runs out.
inline constexpr double kForever = std::numeric_limits<double>::infinity();

// The caller's file and line, which findings show. Leave it to the default argument.
struct Site {
  const char* file = nullptr;
  int line = 0;

  static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

}  // namespace hindsight::prediction

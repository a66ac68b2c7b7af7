#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <hindsight/events.hpp>

#include "replay/input/unreal/engine_line.hpp"

// The shapes of the engine's messages. What is handed out are views of the line.
namespace hindsight::replay::unreal {

enum class Kind : std::uint8_t {
  activated,
  ended,
  confirmed,
  confirmed_too_late,  // The ability is gone. A verbose log has the same verdict as `confirmed` too.
  rejected,
  caught_up,
  refused,
  accepted,
  acknowledged,
  warning,
};

struct Message {
  Kind kind = Kind::warning;
  std::string_view owner{};
  std::string_view handle{};
  std::string_view ability{};  // With no Default__, _C or instance number.
  std::uint16_t key = 0;
  std::uint16_t base = 0;
  bool server_key = false;
  bool cancelled = false;
  std::string_view detail{};        // A refusal's reason, or a warning's name.
  std::optional<Role> only_side{};  // Set if only one side prints such a message.
  Role likely_side = Role::client;  // For a warning that either side can print.
};

// Reads a message of the ability system. Empty if it says nothing about prediction.
std::optional<Message> read_message(std::string_view text);

// A line that is no event itself, but shows where a play ends or who wrote the log.
struct Landmark {
  std::string_view start;        // How its message starts.
  std::optional<Role> side{};    // Set if only one side prints it.
  std::string_view world_end{};  // If it ends a world, the reason to give.
  bool starts_process = false;
  bool connects = false;  // The next play is a client's.
};

// Null if the line is no landmark.
const Landmark* find_landmark(const EngineLine& line);

}  // namespace hindsight::replay::unreal

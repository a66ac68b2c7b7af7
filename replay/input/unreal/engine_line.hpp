#pragma once

#include <optional>
#include <string_view>

#include "replay/input/unreal/line_time.hpp"

namespace hindsight::replay::unreal {

// A line as the engine prints it, [TIME][FRAME]Category: Verbosity: message. The parts are views of the text.
struct EngineLine {
  std::string_view wrapping{};  // Whatever stands before it, such as a container's name.
  Stamp stamp{};
  std::string_view category{};
  std::string_view verbosity{};  // Empty at the level Log.
  std::string_view message{};

  bool is_about_abilities() const {
    return category == "LogAbilitySystem" || category == "LogPredictionKey" ||
           category == "LogGameplayEffects";
  }
};

// Finds the engine's line inside `text`, whatever stands before it. Empty if there is none, as on the second
// line of a long message.
std::optional<EngineLine> split_line(std::string_view text);

}  // namespace hindsight::replay::unreal

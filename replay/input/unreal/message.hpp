#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text/timestamp.hpp"

// The shapes of Unreal's log lines. What is handed out are views of the line.
namespace hindsight::replay::unreal {

struct Line {
  std::optional<WallTime> date{};
  std::optional<double> seconds{};  // Since the engine started, in logs that have no date.
  std::optional<unsigned> frame{};  // Modulo 1000.
  std::string_view category{};      // Empty on a continuation line.
  bool is_verbose = false;
  std::string_view message{};
};

Line split_line(std::string_view text);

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
  std::string_view detail{};  // A refusal's reason, or a warning's name.
};

// Empty if the message says nothing about prediction.
std::optional<Message> read_message(std::string_view text);

}  // namespace hindsight::replay::unreal

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/input/unreal/unreal_line.hpp"

namespace hindsight::replay::unreal {

// A line that says something about prediction.
struct Entry {
  std::uint64_t line = 0;
  std::uint64_t frame = 0;
  double time = 0;
  bool verbose_by_now = false;

  Kind kind = Kind::warning;
  Name owner{};
  Name handle{};
  Name ability{};
  Name detail{};
  std::uint16_t key = 0;
  std::uint16_t base = 0;
  bool server_key = false;
  bool cancelled = false;
  std::string text{};  // Of a warning.

  Role side = Role::client;
  bool is_echo = false;  // It says nothing that another line has not.
};

// Gives each entry its side, and puts right what the engine's way of printing leaves out or out of order: an
// end gets its activation's key and follows it, a parent comes before its child, and a server's key is marked
// as one.
void arrange(std::vector<Entry>& entries, std::optional<Role> forced_side);

}  // namespace hindsight::replay::unreal

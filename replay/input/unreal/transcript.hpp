#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/input/unreal/copies.hpp"
#include "replay/input/unreal/line_time.hpp"
#include "replay/input/unreal/message.hpp"

namespace hindsight::replay::unreal {

// Where and when a line was printed.
struct LinePlace {
  std::uint64_t number = 0;
  Moment moment{};
};

// A line that says something about prediction.
struct AbilityLine {
  LinePlace place{};
  bool verbose_by_now = false;
  bool may_be_copy = false;  // An earlier line has the same time and words.
  bool on_console = false;   // Standard output shows its level by default.

  // As in Message.
  Kind kind = Kind::warning;
  Name owner{};
  Name handle{};
  Name ability{};
  Name detail{};
  Name text{};  // The whole message of a warning.
  std::uint16_t key = 0;
  std::uint16_t base = 0;
  bool server_key = false;
  bool cancelled = false;
  std::optional<Role> only_side{};

  // What the lines around it show.
  Role side = Role::client;
  bool side_is_guess = false;
  bool is_request = false;  // An activation that the client asked the server for.
  bool is_repeat = false;   // It says nothing that another line has not.

  bool has_client_key() const { return key != 0 && !server_key; }
};

// A key number that comes back after this many lines has gone round the counter, and is a new key.
inline constexpr std::size_t kLinesPerLap = 8192;

// Which sides are known to have printed something.
struct SidesSeen {
  bool client = false;
  bool server = false;

  void add(std::optional<Role> side) {
    client = client || side == Role::client;
    server = server || side == Role::server;
  }
};

// The ability lines from the start of one world to its end.
struct Play {
  std::vector<AbilityLine> lines{};
  bool has_client = false;        // Something shows that a client was connected during this play.
  LinePlace last_line{};          // The last one of any category before the end.
  std::string_view end_reason{};  // Empty if the log stops before the world does.
  LinePlace end{};
};

// Gathers what one process printed about prediction, or what the editor printed for all its players.
class Transcript {
 public:
  explicit Transcript(Names& names) : names_(&names) {}

  // Give it every line of the engine's, in order. It keeps no view of one.
  void take(const EngineLine& line, std::uint64_t number);
  // Takes out the second of each line, if the log was collected twice. Call it after the last line.
  void drop_copies();

  std::vector<Play> plays;  // None is empty.
  SidesSeen sides;
  bool is_verbose = false;  // The level that prints confirmations was on.
  std::size_t ability_lines = 0;
  std::size_t copies_dropped = 0;
  LogClock clock;
  std::uint64_t clock_went_back_at = 0;  // The number of the first such line, or 0.

 private:
  bool is_playing() const { return !plays.empty() && plays.back().end_reason.empty(); }
  void end_world(std::string_view reason, LinePlace place);
  void take_message(const EngineLine& line, LinePlace place, bool may_be_copy);

  Names* names_;
  // Standard output may stop at the level Display, and then only those lines come twice.
  Copies console_copies_;
  Copies other_copies_;
  bool has_connected_ = false;  // Since the last play ended.
};

}  // namespace hindsight::replay::unreal

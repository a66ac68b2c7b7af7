#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/keys/model/key_clock.hpp"
#include "replay/live/live_match.hpp"
#include "replay/match/point.hpp"
#include "replay/verify/match_verifier.hpp"
#include "services/cli/flags/command.hpp"

// Flags that the commands which replay a match share.
namespace hindsight::cli {

// What the rules are to hold a source to.
struct RuleFlags {
  std::string profile;
  double timeout_seconds = replay::VerifyOptions().timeout_seconds;
  std::vector<std::string> disabled;
  std::string match_memory = std::to_string(replay::VerifyOptions().match_memory >> 30U) + "G";

  void add_to(Command& command);
  // Throws Error for a rule that does not exist, or a size that cannot be used.
  replay::VerifyOptions options() const;
  // The flags that would give another command the same options.
  std::vector<std::string> words() const;
};

// --at, --frame or --time. `verb` begins the help of each, as in "The state after".
void add_point_flags(Command& command, replay::Point& point, const std::string& verb);

// --silence, in seconds.
Option add_silence_flag(Command& command, double& seconds);
replay::LiveOptions live_options(replay::VerifyOptions rules, double silence_seconds);

// --format text|json.
void add_text_or_json_flag(Command& command, std::string& format);

// --key N, once or many times.
Option add_key_flag(Command& command, Command::Target target, const std::string& help);
std::optional<replay::Key> as_key(std::optional<std::uint64_t> number);

}  // namespace hindsight::cli

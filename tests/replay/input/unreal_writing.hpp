#pragma once

#include <fmt/format.h>

#include "replay/verify/verify.hpp"
#include "tests/replay/input/reading.hpp"

namespace hindsight::replay {

// Writes a log in the engine's words, at 60 frames a second.
class UnrealLog : public Reading {
 protected:
  void print(const std::string& line) {
    log += fmt::format("[{:07.2f}][{:3}]{}\r\n", frame / 60.0, frame % 1000, line);
  }
  void say(const std::string& message) { print("LogAbilitySystem: " + message); }
  void activated(const char* owner, const char* ability, const std::string& key) {
    say(fmt::format("{}: Activated [{}] {}_C_0. Level: 1. PredictionKey: {}.", owner, ability[3] % 16,
                    ability, key));
  }
  void confirmed(const char* ability, const std::string& key) {
    say(fmt::format("Verbose: Hero: Server Confirmed [{}] Default__{}_C. PredictionKey: {}", ability[3] % 16,
                    ability, key));
  }
  // Enough answered keys and time that one left waiting would be reported.
  void play_on(int key) {
    for (const int last = key + 3; key < last; ++key) {
      activated("Hero", "GA_Shoot", fmt::format("[{}/0]", key));
      confirmed("GA_Shoot", fmt::format("[{}/0]", key));
      frame += 400;
    }
  }
  VerifyReport report() { return verify(Recording(save({log}), options), {}); }

  int frame = 0;
  std::string log;
};

}  // namespace hindsight::replay

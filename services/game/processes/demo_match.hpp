#pragma once

#include <string>

namespace hindsight {

struct DemoMatch {
  std::string program;  // The hindsight executable.
  std::string log;
  std::string name;
  std::string bug;
  double seconds = 0;
};

// Plays one match of the example game with a recorder, a server and two clients, each a process of its own.
// Returns what they had to say, and throws if one fails.
std::string play_demo_match(const DemoMatch& match);

}  // namespace hindsight

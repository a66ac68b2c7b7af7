#pragma once

#include <string>
#include <vector>

namespace hindsight::cli {

struct ConfigSetting {
  std::string name;                 // A flag's long name, with no dashes in front.
  std::vector<std::string> values;  // As they would be typed on the command line.
};

// Reads a file of TOML, or of looser `name = value` lines with no quotes. Throws, naming the place, if it is
// neither.
std::vector<ConfigSetting> read_config_file(const std::string& path);

}  // namespace hindsight::cli

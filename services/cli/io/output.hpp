#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file.hpp"

namespace hindsight::cli {

// Writes a result to standard output at once, and throws if it cannot. A closed pipe ends the program
// quietly.
void print(std::string_view text);

// Where results go: the file named by -o, or standard output if `path` is empty or "-". It does not buffer,
// so hand it large pieces. The file is made by the first write, so a command that fails before then leaves an
// old one alone.
class Output {
 public:
  Output() = default;
  // Throws if the path is one of the inputs, or lies inside one.
  Output(std::string path, const std::vector<std::string>& inputs);

  void write(std::string_view text);
  bool wants_colour() const;

 private:
  std::string path_;
  std::optional<File> file_;
};

}  // namespace hindsight::cli

#include "services/cli/io/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/error/error.hpp"
#include "base/os/path.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {

void print(std::string_view text) {
  static File out = File::standard_output();
  clear_progress();
  out.write(text);
}

Output::Output(std::string path, const std::vector<std::string>& inputs)
    : path_(path == "-" ? "" : std::move(path)) {
  if (path_.empty()) return;
  for (const std::string& input : inputs) {
    if (input == "-" || !is_within(path_, input)) continue;
    throw Error("cannot write to {}: it is {}the input {}", path_, is_within(input, path_) ? "" : "inside ",
                input);
  }
}

void Output::write(std::string_view text) {
  if (path_.empty()) return print(text);
  if (!file_) file_.emplace(path_, O_WRONLY | O_CREAT | O_TRUNC);
  file_->write(text);
}

bool Output::wants_colour() const { return path_.empty() && cli::wants_colour(STDOUT_FILENO); }

}  // namespace hindsight::cli

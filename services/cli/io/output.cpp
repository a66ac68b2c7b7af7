#include "services/cli/io/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/error/error.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {

void print(std::string_view text) {
  static File out = File::standard_output();
  clear_progress();
  out.write(text);
}

Output::Output(std::string path, const std::vector<std::string>& inputs)
    : path_(path == "-" ? "" : std::move(path)) {
  namespace fs = std::filesystem;
  if (path_.empty()) return;
  std::error_code ignored;  // Whatever cannot be looked at is reported when it is opened.
  const fs::path target = fs::weakly_canonical(fs::absolute(path_), ignored);
  for (const std::string& input : inputs) {
    for (fs::path place = target; place.has_relative_path(); place = place.parent_path()) {
      if (input == "-" || !fs::equivalent(place, input, ignored)) continue;
      throw Error("cannot write to {}: it is {}the input {}", path_, place == target ? "" : "inside ", input);
    }
  }
}

void Output::write(std::string_view text) {
  if (path_.empty()) return print(text);
  if (!file_) file_.emplace(path_, O_WRONLY | O_CREAT | O_TRUNC);
  file_->write(text);
}

bool Output::wants_colour() const { return path_.empty() && cli::wants_colour(STDOUT_FILENO); }

}  // namespace hindsight::cli

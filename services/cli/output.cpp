#include "services/cli/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "services/cli/terminal.hpp"

namespace hindsight::cli {

void print(std::string_view text) {
  static File out = File::standard_output();
  clear_progress();
  out.write(text);
}

void Output::write(std::string_view text) {
  if (path_.empty()) return print(text);
  if (!file_) file_.emplace(path_, O_WRONLY | O_CREAT | O_TRUNC);
  file_->write(text);
}

bool Output::wants_colour() const { return path_.empty() && cli::wants_colour(STDOUT_FILENO); }

}  // namespace hindsight::cli

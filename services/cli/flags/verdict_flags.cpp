#include "services/cli/flags/verdict_flags.hpp"

#include <algorithm>
#include <sstream>
#include <thread>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::cli {

void VerdictFlags::add_to(Command& command) {
  threads_ = std::max(1U, std::thread::hardware_concurrency());
  command.option("--fail-on", &fail_on_, "WHAT",
                 "Besides an error, also exit 1 on: warning, incomplete, or warning,incomplete");
  command.option("--baseline", &baseline_path_, "FILE",
                 "Leave out the bugs in this file, and fail only on new ones");
  command.option("--threads", &threads_, "N", "How many matches to check at once").between(1, 1024);
  command.option("-o,--output", &output_, "FILE", "Write the report here");
}

// Each value may be a list with commas.
replay::FailOn VerdictFlags::fail_on() const {
  replay::FailOn fail_on;
  for (const std::string& value : fail_on_) {
    std::istringstream list(value);
    for (std::string word; std::getline(list >> std::ws, word, ',');) {
      fail_on.warning |= word == "warning";
      fail_on.incomplete |= word == "incomplete";
      if (word != "error" && word != "warning" && word != "incomplete") {
        throw Error("--fail-on takes error, warning or incomplete, and not {}", in_quotes(word));
      }
    }
  }
  return fail_on;
}

replay::ReportLimits VerdictFlags::read_limits() {
  if (!baseline_path_) return {.threads = threads_};
  if (baseline_path_->empty()) throw Error("--baseline takes the name of a file");
  return {.threads = threads_, .baseline = &baseline_.emplace(*baseline_path_).fingerprints()};
}

Output VerdictFlags::open_output(std::vector<std::string> inputs) const {
  if (baseline_path_) inputs.push_back(*baseline_path_);
  return {output_, inputs};
}

}  // namespace hindsight::cli

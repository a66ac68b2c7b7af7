#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/baseline/baseline_file.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/verify/verify.hpp"
#include "services/cli/flags/command.hpp"
#include "services/cli/io/output.hpp"

namespace hindsight::cli {

// What `verify` and `triage` share: what fails, how many threads check, and where the report goes.
class VerdictFlags {
 public:
  void add_to(Command& command);

  // Throws Error for a word that --fail-on does not take.
  replay::FailOn fail_on() const;
  // Reads any baseline, and throws Error if it is bad. The limits must not outlive the flags.
  replay::ReportLimits read_limits();
  // Set by read_limits(), if --baseline was given.
  const std::optional<replay::BaselineFile>& baseline() const { return baseline_; }
  // It refuses to write over one of the inputs, or the baseline.
  Output open_output(std::vector<std::string> inputs) const;

 private:
  std::vector<std::string> fail_on_;
  std::optional<std::string> baseline_path_;
  std::optional<replay::BaselineFile> baseline_;
  std::uint64_t threads_ = 1;
  std::string output_;
};

}  // namespace hindsight::cli

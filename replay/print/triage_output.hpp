#pragma once

#include <string>
#include <vector>

#include "replay/triage/triage.hpp"

// The forms in which bugs are reported. Text is safe for a terminal.
namespace hindsight::replay {

// What another command must be given to read the same input, and to judge it in the same way.
struct InputWords {
  std::vector<std::string> inputs;
  std::vector<std::string> flags;
};

// A command that shows the finding's story, ready to paste into a shell.
std::string command_for(const Finding& finding, const InputWords& words);

// For `verify`: the narrated examples of the first `most` bugs, each with its count, and then the verdict.
std::string examples_text(const Triage& triage, std::size_t most, bool colour);

// A few lines for each bug, any comparison, and then the verdict.
std::string triage_text(const Triage& triage, const InputWords& words, bool colour);
// The tables and the differences. The triage must have cohorts.
std::string comparison_text(const Triage& triage);
// "new in build 1.4", with the user's text not yet safe for a terminal. The difference must be a bug's.
std::string standing_text(const Cohorts& cohorts, const CohortDifference& difference);

std::string triage_json(const Triage& triage, const InputWords& words);

}  // namespace hindsight::replay

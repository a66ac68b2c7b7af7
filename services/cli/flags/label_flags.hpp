#pragma once

#include <string>
#include <vector>

#include "schemas/events/added_labels.hpp"
#include "services/cli/flags/command.hpp"

namespace hindsight::cli {

// --add-label, for the commands that store.
struct AddLabelFlag {
  std::vector<std::string> given;

  void add_to(Command& command);
  // Sorted by name. Throws Error for one that cannot be stored, or a name that is given twice.
  AddedLabels labels() const;
};

// The values of --label, each split at its first equals sign. Throws Error for one that has none. They are
// not trimmed, since a game may have stored a label with spaces around it.
std::vector<std::pair<std::string, std::string>> parse_label_flags(const std::vector<std::string>& given);

}  // namespace hindsight::cli

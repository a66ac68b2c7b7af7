#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "replay/input/recording.hpp"
#include "services/cli/flags/command.hpp"
#include "services/cli/flags/credential_flags.hpp"
#include "services/cli/flags/label_flags.hpp"

namespace hindsight::cli {

// INPUT… and the flags that select from it, which every command that reads shares.
struct InputFlags {
  std::vector<std::string> inputs;
  std::vector<std::string> matches;
  std::vector<std::string> labels;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::string side;
  std::string as_match;
  AddLabelFlag added_labels;
  AddressKeys keys;

  void add_to(Command& command, AddressKeys::Spelling spelling = AddressKeys::Spelling::either);
  // Also --as-match and --add-label, for the commands that store.
  void add_with_renaming_to(Command& command, AddressKeys::Spelling spelling = AddressKeys::Spelling::either);

  // Warnings and progress go to the terminal.
  replay::InputOptions options() const;
  // For replay: --since and --until choose whole matches.
  replay::Recording open() const { return replay::Recording(inputs, options()); }
  // For listing events: they also leave out the events outside them.
  replay::Recording open_clipped() const;
};

}  // namespace hindsight::cli

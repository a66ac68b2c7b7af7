#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "services/viewer/catalog.hpp"

namespace hindsight::viewer {

// The distinct bugs of many matches, as `triage` gives them, and where to see each.
struct BugList {
  struct Example {
    std::string match;
    std::string finding;      // Its id.
    std::uint64_t count = 0;  // Of the bug's findings in that match.
  };

  std::vector<replay::Bug> bugs;  // Worst first.
  // One for each match that shows the bug: the best first, and then by name.
  std::map<replay::Fingerprint, std::vector<Example>> examples;
};

// Of the matches that have been checked so far.
BugList list_bugs(const Catalog::Listing& listing);

}  // namespace hindsight::viewer

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "replay/verify/known_bugs.hpp"

namespace hindsight::replay {

// A baseline as people keep it: a fingerprint on each line, and comments. docs/triage.md has the
// format.
class BaselineFile {
 public:
  // It has no bugs, and a comment that says what the file is.
  BaselineFile();
  // Throws Error, naming the line, if the file is not a baseline.
  explicit BaselineFile(const std::filesystem::path& path);

  const Baseline& fingerprints() const { return fingerprints_; }

  // Each of these leaves a bug that is there already as it is.
  void add(const Finding& example);
  void add(const BaselineFile& other);
  // Removes the other bugs, each with the comment lines just above it.
  void keep_only(const Baseline& kept);

  std::string text() const;

 private:
  struct ListedBug {
    std::string before;   // What stands apart between the bug before and this one. It outlives the bug.
    std::string comment;  // The lines just above it.
    std::string line;
    Fingerprint fingerprint{};
  };

  void insert(ListedBug bug);

  std::vector<ListedBug> bugs_;
  std::string end_;  // What follows the last bug.
  Baseline fingerprints_;
};

}  // namespace hindsight::replay

#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "replay/input/files/staging.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// Opens the inputs that a user named, and those inside the folders and archives among them.
class InputWalk {
 public:
  // The options must outlive the walk.
  explicit InputWalk(const InputOptions& options) : options_(&options) {}

  // Takes a path, an address, or "-" for standard input. One that it has seen is skipped. Throws if anything
  // is damaged, or if the path itself names an unrelated file.
  void add(const std::string& input);
  // Tells the user what was passed over, and hands out what was not. Throws if that is nothing.
  std::vector<std::unique_ptr<Input>> finish();

 private:
  bool is_new(const std::filesystem::path& path);
  void add_directory(const std::filesystem::path& directory);
  void add_file(File file, bool was_found);
  void tell_of_packed_logs(bool found_nothing);

  const InputOptions* options_;
  std::set<std::filesystem::path> seen_;
  std::vector<std::unique_ptr<Input>> logs_;
  std::unique_ptr<Staging> staging_ = std::make_unique<Staging>();
  bool has_staged_ = false;
  std::vector<std::string> inputs_;            // As the user named them.
  std::vector<std::string> nothing_to_check_;  // A message for each such file.
  std::vector<std::string> unrelated_;         // The names of the files.
  std::vector<std::string> packed_logs_;       // The folders in archives that are Hindsight logs.
};

}  // namespace hindsight::replay

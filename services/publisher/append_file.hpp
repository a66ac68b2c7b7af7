#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hindsight {

// A file that several processes may append to at once. It calls the system directly, because a standard
// stream may split a write, and on Windows seeks to the end and writes in two steps.
class AppendFile {
 public:
  // Makes the file if it is missing. If it cannot be opened, problem() says why.
  explicit AppendFile(std::string path);
  AppendFile(AppendFile&&) = delete;
  ~AppendFile();

  // Appends the bytes with one call, so that no other writer's come between them. Returns false if not all
  // were written, and some may then be in the file. A later call may still succeed.
  bool append(std::string_view bytes);

  bool is_open() const { return handle_ != -1; }
  const std::string& path() const { return path_; }
  // Why the last failure happened, with the path.
  const std::string& problem() const { return problem_; }

 private:
  std::string path_;
  std::intptr_t handle_;  // A descriptor, or on Windows a HANDLE.
  std::string problem_;
};

}  // namespace hindsight

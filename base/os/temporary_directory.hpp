#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/error/error.hpp"

namespace hindsight {

// A new directory in TMPDIR, which goes with this object.
class TemporaryDirectory {
 public:
  TemporaryDirectory() : path_(std::filesystem::temp_directory_path() / "hindsight-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) throw Error("cannot make the temporary directory {}", path_);
  }
  TemporaryDirectory(TemporaryDirectory&&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

}  // namespace hindsight

#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace hindsight {

// An open file or directory. Every failure throws Error, with the path and the system's reason.
class File {
 public:
  // `flags` and `mode` are those of open(2).
  File(const std::filesystem::path& path, int flags, unsigned mode = 0666);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  static File standard_input();
  static File standard_output();
  // A file with no name, in TMPDIR, which is gone however the process ends.
  static File temporary();

  // Waits for at least one byte, and returns 0 only at the end.
  std::size_t read_some(std::span<char> into);
  // Fills `into`, unless the file ends first.
  std::size_t read_at(std::uint64_t offset, std::span<char> into) const;
  void write(std::string_view bytes);
  void write_at(std::uint64_t offset, std::string_view bytes);
  void sync();
  // 0 for a pipe.
  std::uint64_t size() const;

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

 private:
  File(int descriptor, std::string name);
  [[noreturn]] void fail(const char* action) const;

  int descriptor_;
  std::string name_;
};

// Refuses a file of more than `max_bytes`. "-" is standard input.
std::string read_small_file(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace hindsight

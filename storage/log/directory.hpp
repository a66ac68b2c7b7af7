#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "base/os/file.hpp"

// What a log keeps beside RocksDB's files: a marker with its format and identity, a lock, and the size that
// is known to be durable.
namespace hindsight::storage {

// The file that marks a folder as a log.
inline constexpr const char* kMarker = "HINDSIGHT";

inline constexpr int kLogFormat = 2;

// Whether the folder is empty. A fresh volume's lost+found does not count as content.
bool holds_nothing(const std::filesystem::path& directory);
// True of an unfinished copy too, so that whoever tries to open one is told what it is.
bool is_log(const std::filesystem::path& directory);

// Changes when the log is deleted, upgraded, or has another put in its place.
struct MarkerStamp {
  std::uint64_t inode = 0;
  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;

  friend bool operator==(MarkerStamp, MarkerStamp) = default;
};
MarkerStamp read_marker_stamp(const std::filesystem::path& directory);

struct Marker {
  int format = kLogFormat;
  std::string id{};  // Chosen at random.
};

// Throws if the directory is missing, is not a log, is an unfinished copy, or has a later format.
Marker read_marker(const std::filesystem::path& directory);
inline std::string read_log_id(const std::filesystem::path& directory) { return read_marker(directory).id; }

// A file of a number and its complement, so that a torn one reads as 0.
std::uint64_t read_guarded_number(const File& file);
void write_guarded_number(File& file, std::uint64_t number);

// The log has held at least this many envelopes, so that one with fewer has lost its tail. 0 if that is not
// known.
std::uint64_t read_durable_size(const std::filesystem::path& directory);

// Keeps writers out while it lives. Empty if one is at work already.
std::optional<File> exclude_writers(const std::filesystem::path& directory);

// The one writer's hold on a log's directory, which it makes if it is missing.
class WriterDirectory {
 public:
  // Throws if another writer has it, or if it holds something other than a log. A copy must be new, and
  // nothing can open it until finish_copy().
  WriterDirectory(const std::filesystem::path& directory, bool is_copy);

  const std::filesystem::path& path() const { return path_; }
  bool is_new() const { return is_new_; }
  // Marks the directory as a log of this build's format, in one step. A new one must have its database by
  // then. An empty `id` is chosen at random. Returns the id.
  std::string write_marker(std::string id);
  void finish_copy();
  void set_durable_size(std::uint64_t size);

 private:
  std::filesystem::path path_;
  File lock_;
  bool is_new_;
  std::optional<File> size_file_;
};

}  // namespace hindsight::storage

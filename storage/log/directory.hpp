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

inline constexpr int kLogFormat = 1;

// A fresh volume's lost+found does not count.
bool holds_nothing(const std::filesystem::path& directory);
bool is_log(const std::filesystem::path& directory);

// The log's random identity. Throws if the directory is missing, is not a log, or has a later format.
std::string read_log_id(const std::filesystem::path& directory);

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
  // Throws if another writer has it, or if it holds something other than a log.
  explicit WriterDirectory(const std::filesystem::path& directory);

  bool is_new() const { return is_new_; }
  // Marks a new directory as a log, once its database exists. An empty `id` is chosen at random.
  void finish_creating(std::string id);
  void set_durable_size(std::uint64_t size);

 private:
  std::filesystem::path path_;
  File lock_;
  bool is_new_;
  std::optional<File> size_file_;
};

}  // namespace hindsight::storage

#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace hindsight {

// Batches on disk, waiting for the recorder. A file is never changed once it has its name, so processes may
// share the directory with no lock: at worst two send the same file, and the recorder drops the repeats.
class Spool {
 public:
  struct File {
    std::filesystem::path path;
    std::vector<std::string> batches;  // Those of its whole records.
    bool is_whole = true;
    std::string ticket{};  // That of the publisher that wrote it, if it had one.
  };

  static std::optional<Spool> open(const std::string& directory, std::uint64_t max_bytes, std::string& error);

  // `records` are those of a batch file, and `ticket` may be empty. False, with the reason, if they could not
  // be kept.
  bool write(const std::string& records, const std::string& ticket, std::string& error);
  // The oldest file that has not been taken.
  std::optional<File> take();
  // Makes a file that was taken, and could not be sent, the next to be taken.
  void put_back(const std::filesystem::path& path) { waiting_.push_front(path); }
  // Deletes a file whose batches have all been answered. A file that was not whole is renamed instead, for a
  // person to look at.
  void remove(const std::filesystem::path& path, bool is_whole);

  bool empty() const { return waiting_.empty(); }
  const std::filesystem::path& directory() const { return directory_; }

 private:
  Spool(std::filesystem::path directory, std::uint64_t max_bytes)
      : directory_(std::move(directory)), max_bytes_(max_bytes) {}

  std::filesystem::path directory_;
  std::uint64_t max_bytes_;
  std::uint64_t bytes_ = 0;
  std::deque<std::filesystem::path> waiting_;
};

}  // namespace hindsight

#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "storage/log/directory.hpp"
#include "storage/log/log_view.hpp"

namespace rocksdb {
class Env;
}

namespace hindsight::storage {

enum class LogChange : std::uint8_t {
  none,
  written,   // It has grown, or its files were rewritten.
  replaced,  // It is another log now, or has lost what it had, as after a restore.
};

// A log as it stood when it was opened. A writer may be at work on it; nothing is written inside it.
class LogReader {
 public:
  // Throws Error if the directory is not a log that this build can read, and Damage if part of it is gone.
  explicit LogReader(const std::filesystem::path& directory);
  LogReader(LogReader&&) noexcept;
  LogReader& operator=(LogReader&&) noexcept;
  ~LogReader();

  // Takes in what was written since, and lets go of files that were deleted. Views and scans from before must
  // not be used during or after it. If it throws, nothing else may be called until it has worked.
  LogChange refresh();
  // A reader can see writes that the writer has not yet synced. Once this returns, all that it sees is
  // durable.
  void sync() const;

  LogView view() const { return LogView(*database_, *journal_); }
  const std::string& id() const { return id_; }

 private:
  std::string open();
  void catch_up();
  bool try_to_catch_up();

  std::filesystem::path directory_;
  std::string id_;
  MarkerStamp stamp_;
  std::map<std::string, std::uintmax_t> manifests_;  // Their sizes, when it last caught up.
  Mark end_;
  std::unique_ptr<Database> database_;
  std::unique_ptr<Journal> journal_;
};

// Throws Damage unless all that a log was known to hold is there. No writer may be at work on it. `env` is as
// in Database.
void check_log_at_rest(const std::filesystem::path& directory, rocksdb::Env* env = nullptr);

}  // namespace hindsight::storage

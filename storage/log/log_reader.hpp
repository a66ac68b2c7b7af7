#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "storage/log/log_view.hpp"

namespace rocksdb {
class Env;
}

namespace hindsight::storage {

// A log as it stood when it was opened. A writer may be at work on it; nothing is written inside it.
class LogReader {
 public:
  // Throws Error if the directory is not a log that this build can read, and Damage if part of it is gone.
  explicit LogReader(const std::filesystem::path& directory);
  LogReader(LogReader&&) noexcept;
  LogReader& operator=(LogReader&&) noexcept;
  ~LogReader();

  // Takes in what was written since. Views and scans from before must not be used during or after it.
  void refresh();
  // A reader can see writes that the writer has not yet synced. Once this returns, all that it sees is
  // durable.
  void sync() const;

  LogView view() const { return LogView(*database_, *journal_); }
  const std::string& id() const { return id_; }

 private:
  void open();
  void catch_up();

  std::filesystem::path directory_;
  std::string id_;
  std::unique_ptr<Database> database_;
  std::unique_ptr<Journal> journal_;
};

// Throws Damage unless all that a log was known to hold is there. No writer may be at work on it. `env` is as
// in Database.
void check_log_at_rest(const std::filesystem::path& directory, rocksdb::Env* env = nullptr);

}  // namespace hindsight::storage

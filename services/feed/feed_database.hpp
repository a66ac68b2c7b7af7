#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rocksdb {
class DB;
class Env;
class Status;
class WriteBatch;
}  // namespace rocksdb

namespace hindsight::feed {

// The keys and values under a FeedStore, in a small RocksDB that is opened, or made, by the first call. Any
// thread may call it. Every failure throws, and the next call opens the database again.
class FeedDatabase {
 public:
  explicit FeedDatabase(std::filesystem::path directory);
  ~FeedDatabase();

  // Lets go of the database. Any later call opens it again.
  void close();
  // Chosen at random when the database was made, and kept under the key "id".
  std::string id();

  // Empty if there is no such key.
  std::optional<std::string> get(const std::string& key);
  // At most `most` keys that start with `prefix` and go on past `after`, in order and without the prefix.
  std::vector<std::string> keys_under(const std::string& prefix, const std::string& after, std::size_t most);

  // A write survives a crash of the process, and with `sync` a power cut too. An erasure is always synced.
  void put(const std::string& key, std::string_view value, bool sync);
  void erase(const std::string& key);
  void write(rocksdb::WriteBatch& batch, bool sync);
  // Returns once no file holds an older value of any key from `first` to `last`. Other calls do not wait.
  void compact(const std::string& first, const std::string& last);

  // Throws Damage that says how to do without the store.
  [[noreturn]] void refuse_damaged(std::string_view how) const;

 private:
  // The mutex must be held for these two.
  rocksdb::DB& database();
  void check(const rocksdb::Status& status);

  std::filesystem::path directory_;
  std::mutex mutex_;
  std::unique_ptr<rocksdb::Env> env_;
  std::shared_ptr<rocksdb::DB> database_;  // Shared with a compaction, for which other calls must not wait.
  std::string id_;
};

}  // namespace hindsight::feed

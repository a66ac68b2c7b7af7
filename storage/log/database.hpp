#pragma once

#include <rocksdb/db.h>

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace hindsight::storage {

// RocksDB's column families.
enum class Table : std::uint8_t { catalog, envelopes, batches };
inline constexpr std::array kTables{Table::catalog, Table::envelopes, Table::batches};

// A log's RocksDB, opened with our options. A bad status becomes Damage or Error.
class Database {
 public:
  enum class Mode : std::uint8_t {
    create,
    write,
    secondary,  // Safe beside a writer, but it passes over missing files in silence.
    strict,     // Read-only, and misses nothing; no writer may be at work.
  };

  // `env` lets a test put a failing disk underneath.
  Database(const std::filesystem::path& directory, Mode mode, rocksdb::Env* env = nullptr);
  Database(Database&&) = delete;
  ~Database();

  static rocksdb::ColumnFamilyOptions table_options(Table table);
  static const char* table_name(Table table);

  std::optional<std::string> get(Table table, std::string_view key) const;
  std::unique_ptr<rocksdb::Iterator> iterate(Table table) const;
  // Whether the iterator is on an entry. Throws if it stopped for any reason but the end.
  bool valid(const rocksdb::Iterator& iterator) const;
  void check(const rocksdb::Status& status, const char* action) const;

  // Moves all that is in memory into table files.
  rocksdb::Status flush() const { return db_->Flush(rocksdb::FlushOptions(), handles_); }

  // One more than the last envelope's position.
  std::uint64_t log_size() const;
  // Throws Damage unless the envelopes are at least `durable_size`, with no hole among them.
  void check_complete(std::uint64_t durable_size) const;

  rocksdb::DB& db() const { return *db_; }
  rocksdb::ColumnFamilyHandle* handle(Table table) const { return handles_[static_cast<std::size_t>(table)]; }
  const std::filesystem::path& directory() const { return directory_; }

 private:
  std::filesystem::path directory_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> handles_;
};

}  // namespace hindsight::storage

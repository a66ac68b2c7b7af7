#pragma once

#include <rocksdb/db.h>

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "storage/log/position.hpp"

namespace hindsight::storage {

// RocksDB's column families. A log of format 1 has no journal until a writer opens it.
enum class Table : std::uint8_t { catalog, envelopes, batches, journal };
inline constexpr std::array kTables{Table::catalog, Table::envelopes, Table::batches, Table::journal};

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

  bool has(Table table) const { return static_cast<std::size_t>(table) < handles_.size(); }
  std::optional<std::string> get(Table table, std::string_view key) const;
  std::unique_ptr<rocksdb::Iterator> iterate(Table table) const;
  // Whether the iterator is on an entry. Throws if it stopped for any reason but the end.
  bool valid(const rocksdb::Iterator& iterator) const;
  void check(const rocksdb::Status& status, const char* action) const;

  // Moves all that is in memory into table files.
  void flush() const;
  // Rewrites the table files that hold keys from `first` to `last`, or all, which frees what was deleted or
  // replaced in them. It may take seconds.
  void compact(Table table, const std::optional<std::pair<std::string, std::string>>& keys = {}) const;

  // The size of the keys and values in its table files, before their compression.
  std::uint64_t stored_bytes() const;

  struct AtRest {
    Position end{};             // Where the journal starts.
    std::uint64_t entries = 0;  // Of "envelopes".
  };
  AtRest envelopes_at_rest() const;
  // Throws Damage if "envelopes" has a hole.
  void check_complete() const;

  rocksdb::DB& db() const { return *db_; }
  rocksdb::ColumnFamilyHandle* handle(Table table) const { return handles_[static_cast<std::size_t>(table)]; }
  const std::filesystem::path& directory() const { return directory_; }

 private:
  std::filesystem::path directory_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> handles_;
};

}  // namespace hindsight::storage

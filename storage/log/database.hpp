#pragma once

#include <rocksdb/db.h>

#include <array>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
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
  // What is read of batches or the journal is cached only if the caller says that it will return to it.
  std::unique_ptr<rocksdb::Iterator> iterate(Table table, bool will_return = false) const;
  // Stands at the match's first source in the catalog, and ends after its last. It reads only the files that
  // have that match.
  std::unique_ptr<rocksdb::Iterator> iterate_match(std::string_view match) const;
  // Whether the iterator is on an entry. Throws if it stopped for any reason but the end.
  bool valid(const rocksdb::Iterator& iterator) const;
  // Unless the status is good, throws Error for a fault that may pass, as "cannot ACTION the log", and Damage
  // for any other.
  void check(const rocksdb::Status& status, const char* action) const;

  // Moves all that is in memory into table files.
  void flush() const;
  // The same, without waiting for it. No flush may be under way.
  void start_flush() const;

  // The size of the keys and values in its table files, before their compression.
  std::uint64_t stored_bytes() const;

  struct AtRest {
    Position end{};             // Where the journal starts.
    std::uint64_t entries = 0;  // Of "envelopes".
  };
  AtRest envelopes_at_rest() const;
  // Throws Damage if "envelopes" has a hole.
  void check_complete() const;
  // A secondary that meets a damaged table file falls back to an earlier state, in silence. This throws
  // Damage if it has since the last call.
  void check_tried_tables();

  rocksdb::DB& db() const { return *db_; }
  rocksdb::ColumnFamilyHandle* handle(Table table) const { return handles_[static_cast<std::size_t>(table)]; }
  const std::filesystem::path& directory() const { return directory_; }

 private:
  std::filesystem::path directory_;
  std::mutex mutex_;
  std::set<std::string> tried_tables_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> handles_;
};

}  // namespace hindsight::storage

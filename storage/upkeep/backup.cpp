#include "storage/upkeep/backup.hpp"

#include <fcntl.h>
#include <rocksdb/write_batch.h>

#include <map>

#include "base/error/error.hpp"
#include "base/os/path.hpp"
#include "storage/log/database.hpp"
#include "storage/log/directory.hpp"

namespace hindsight::storage {
namespace {

// Changes whenever RocksDB makes, adopts or deletes a file there, but not as a write-ahead log grows.
std::map<std::string, std::uintmax_t> file_set(const std::filesystem::path& folder) {
  std::map<std::string, std::uintmax_t> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::error_code gone;
    const std::string name = entry.path().filename();
    files[name] = name.starts_with("MANIFEST-") ? entry.file_size(gone) : 0;
  }
  return files;
}

void copy_durably(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::filesystem::copy_file(from, to);
  File(to, O_RDONLY).sync();
}

// If its set of files holds still meanwhile, a copy of a live database is what a crash would have left.
void copy_live_database(const std::filesystem::path& from, const std::filesystem::path& to) {
  constexpr int kAttempts = 100;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    std::filesystem::remove_all(to);
    std::filesystem::create_directory(to);
    const auto files = file_set(from);
    try {
      for (const auto& [name, size] : files) copy_durably(from / name, to / name);
    } catch (const std::filesystem::filesystem_error&) {
      if (file_set(from) == files) throw;
    }
    if (file_set(from) == files) return File(to, O_RDONLY | O_DIRECTORY).sync();
  }
  throw Error("cannot copy {}: its files change too fast", from.string());
}

}  // namespace

void check_copy_target(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (is_within(to, from)) {
    throw Error("{} is inside {}, which must not be touched", to.string(), from.string());
  }
  if (std::filesystem::exists(to) && !(std::filesystem::is_directory(to) && holds_nothing(to))) {
    throw Error("{} is not an empty directory", to.string());
  }
}

// RocksDB's own backups need the writer's process, and would copy damage unread.
std::uint64_t back_up(const std::filesystem::path& from, const std::filesystem::path& to,
                      const std::vector<std::string>& bookmarks, const Progress& progress) {
  constexpr std::size_t kWriteBytes = std::size_t{4} << 20U;
  LogReader log(from);
  check_copy_target(from, to);
  WriterDirectory directory(to, true);
  for (const std::string& name : bookmarks) {
    if (std::filesystem::is_directory(from / name)) copy_live_database(from / name, to / name);
    if (std::filesystem::is_regular_file(from / name)) copy_durably(from / name, to / name);
  }
  log.refresh();
  log.sync();
  const Database& original = log.view().database();
  const Database copy(to, Database::Mode::create);
  const std::uint64_t size = log.view().size();
  rocksdb::WriteOptions unlogged;
  unlogged.disableWAL = true;  // The flush below makes it durable.
  const std::uint64_t total = original.stored_bytes();
  std::uint64_t copied = 0;
  for (const Table table : kTables) {
    if (!original.has(table)) continue;
    rocksdb::WriteBatch entries;
    const auto entry = original.iterate(table);
    for (entry->SeekToFirst(); original.valid(*entry); entry->Next()) {
      copy.check(entries.Put(copy.handle(table), entry->key(), entry->value()), "write");
      copied += entry->key().size() + entry->value().size();
      if (progress) progress(copied, std::max(copied, total));
      if (entries.GetDataSize() < kWriteBytes) continue;
      copy.check(copy.db().Write(unlogged, &entries), "write");
      entries.Clear();
    }
    copy.check(copy.db().Write(unlogged, &entries), "write");
  }
  copy.flush();
  Journal journal;
  journal.catch_up(copy);
  LogView(copy, journal).check_complete(size);
  directory.set_durable_size(size);
  directory.write_marker(log.id());
  directory.finish_copy();
  return size;
}

}  // namespace hindsight::storage

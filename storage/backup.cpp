#include "storage/backup.hpp"

#include <rocksdb/write_batch.h>

#include <algorithm>

#include "schemas/error.hpp"
#include "storage/database.hpp"
#include "storage/directory.hpp"

namespace hindsight::storage {

void check_copy_target(const std::filesystem::path& from, const std::filesystem::path& to) {
  const std::string inside = (std::filesystem::canonical(from) / "").string();
  if ((std::filesystem::weakly_canonical(std::filesystem::absolute(to)) / "").string().starts_with(inside)) {
    throw Error("{} is inside {}, which must not be touched", to.string(), from.string());
  }
  if (std::filesystem::exists(to) && !(std::filesystem::is_directory(to) && holds_nothing(to))) {
    throw Error("{} is not an empty directory", to.string());
  }
}

// RocksDB's own backups need the writer's process, and would copy damage unread.
std::uint64_t back_up(const LogReader& log, const std::filesystem::path& to, const Progress& progress) {
  constexpr std::size_t kWriteBytes = std::size_t{4} << 20U;
  const Database& original = log.view().database();
  check_copy_target(original.directory(), to);
  log.sync();
  WriterDirectory directory(to);
  const Database copy(to, Database::Mode::create);
  const std::uint64_t size = original.log_size();
  rocksdb::WriteOptions unlogged;
  unlogged.disableWAL = true;  // The flush below makes it durable.
  std::uint64_t copied = 0;
  for (const Table table : kTables) {
    rocksdb::WriteBatch entries;
    const auto entry = original.iterate(table);
    for (entry->SeekToFirst(); original.valid(*entry); entry->Next()) {
      copy.check(entries.Put(copy.handle(table), entry->key(), entry->value()), "write");
      if (progress) progress(++copied, 2 * size);
      if (entries.GetDataSize() < kWriteBytes) continue;
      copy.check(copy.db().Write(unlogged, &entries), "write");
      entries.Clear();
    }
    copy.check(copy.db().Write(unlogged, &entries), "write");
  }
  copy.check(copy.flush(), "write");
  copy.check_complete(size);
  directory.set_durable_size(size);
  directory.finish_creating(log.id());
  return size;
}

}  // namespace hindsight::storage

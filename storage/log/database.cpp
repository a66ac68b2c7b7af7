#include "storage/log/database.hpp"

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>

#include "storage/bytes/damage.hpp"
#include "storage/log/guarded_env.hpp"
#include "storage/log/layout.hpp"
#include "storage/log/rocksdb_versions.hpp"

namespace hindsight::storage {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

// With no logger of its own, RocksDB would write a file beside a log that we only read.
class SilentLogger final : public rocksdb::Logger {
 public:
  using rocksdb::Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// Puts the names of matches into the catalog's Bloom filters. RocksDB stores this one's name in each file,
// and searches a file without it in full.
class MatchPrefix final : public rocksdb::SliceTransform {
 public:
  const char* Name() const override { return "hindsight.MatchPrefix"; }
  rocksdb::Slice Transform(const rocksdb::Slice& key) const override {
    return layout::match_prefix_of(key.ToStringView());
  }
  bool InDomain(const rocksdb::Slice& key) const override { return !Transform(key).empty(); }
};

rocksdb::DBOptions database_options(Database::Mode mode) {
  rocksdb::DBOptions options;
  options.create_if_missing = mode == Database::Mode::create;
  options.create_missing_column_families = mode == Database::Mode::create || mode == Database::Mode::write;
  options.info_log = std::make_shared<SilentLogger>();
  options.info_log_level = rocksdb::InfoLogLevel::HEADER_LEVEL;
  options.paranoid_checks = true;
  options.db_host_id = "";  // It would go into every table file.
  // The default opens after damage in the middle of the write-ahead log, and drops what follows.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  // Recovered writes may never have been synced, and a repeat of one is acknowledged without a write.
  options.avoid_flush_during_recovery = false;
  // The tables then hold the same prefix of the log, whatever is lost.
  options.atomic_flush = true;
  // A secondary must hold every file open, since the writer may delete it.
  options.max_open_files = -1;
  options.max_file_opening_threads = 1;
  options.max_manifest_file_size = 4 * kMebibyte;  // Every reader replays it, and by default it reaches 1 GB.
  // Spreads out the writing of table files, which would otherwise hold up a sync of the write-ahead log.
  options.bytes_per_sync = kMebibyte;
  options.max_background_jobs = 2;
  options.allow_concurrent_memtable_write = false;  // There is one writer.
  options.allow_fallocate = false;                  // It reserves tens of megabytes for even a tiny log.
  leave_recovery_to_reopening(options);
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  return options;
}

}  // namespace

const char* Database::table_name(Table table) {
  constexpr std::array kNames{"default", "envelopes", "batches", "journal"};
  return kNames.at(static_cast<std::size_t>(table));
}

rocksdb::ColumnFamilyOptions Database::table_options(Table table) {
  rocksdb::BlockBasedTableOptions blocks = portable_table_options();
  blocks.block_size = table == Table::batches ? 32768 : 8192;
  blocks.block_cache = rocksdb::NewLRUCache(2 * kMebibyte, 0);
  // A seek then reads no block of a file that starts after its key.
  blocks.index_type = rocksdb::BlockBasedTableOptions::kBinarySearchWithFirstKey;
  blocks.index_block_restart_interval = 16;
  // Every new source and match is looked for, and is in no file.
  if (table == Table::catalog) blocks.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));

  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  if (table == Table::catalog) options.prefix_extractor = std::make_shared<MatchPrefix>();
  // What is in the journal is deleted within seconds under load, so it is not worth compressing or keeping.
  options.compression = table == Table::journal ? rocksdb::kNoCompression : rocksdb::kZSTD;
  options.compression_opts.level = 1;
  // A reader of a live log replays this much before it starts.
  options.write_buffer_size = 32 * kMebibyte;
  options.max_write_buffer_number = 3;
  options.compaction_style = rocksdb::kCompactionStyleLevel;
  // Every flush overlaps all that the open sources have written, so merge many at a time.
  options.level0_file_num_compaction_trigger = table == Table::journal ? 2 : 12;
  options.level0_slowdown_writes_trigger = 32;
  options.level0_stop_writes_trigger = 48;
  options.max_bytes_for_level_base = 512 * kMebibyte;
  options.level_compaction_dynamic_level_bytes = false;
  options.ttl = 0;  // Old files never change, so rewriting them for their age gains nothing.
  return options;
}

Database::Database(const std::filesystem::path& directory, Mode mode, rocksdb::Env* env)
    : directory_(directory) {
  env_ = make_guarded_env(env, [this, mode](const std::string& path) {
    const std::scoped_lock lock(mutex_);
    if (mode == Mode::secondary) tried_tables_.insert(std::filesystem::path(path).filename());
  });
  rocksdb::DBOptions options = database_options(mode);
  options.env = env_.get();
  std::vector<rocksdb::ColumnFamilyDescriptor> tables;
  tables.reserve(kTables.size());
  for (const Table table : kTables) tables.emplace_back(table_name(table), table_options(table));
  if (std::vector<std::string> stored; !options.create_missing_column_families) {
    check(rocksdb::DB::ListColumnFamilies(options, directory, &stored), "open");
    if (std::ranges::count(stored, table_name(Table::journal)) == 0) tables.pop_back();
  }
  OpenedDatabase opened = nullptr;
  rocksdb::Status status;
  if (mode == Mode::secondary) {
    // A secondary's own directory is only for its logger, which we supply, so this one is never made.
    status = rocksdb::DB::OpenAsSecondary(options, directory, "/nonexistent", tables, &handles_, &opened);
  } else if (mode == Mode::strict) {
    status = rocksdb::DB::OpenForReadOnly(options, directory, tables, &handles_, &opened);
  } else {
    status = rocksdb::DB::Open(options, directory, tables, &handles_, &opened);
  }
  db_ = take(opened);
  check(status, "open");
}

Database::~Database() {
  for (rocksdb::ColumnFamilyHandle* table : handles_)
    db_->DestroyColumnFamilyHandle(table).PermitUncheckedError();
}

void Database::check(const rocksdb::Status& status, const char* action) const {
  if (status.ok()) return;
  const bool is_passing =
      status.IsBusy() || status.IsTryAgain() || status.IsAborted() || status.IsShutdownInProgress();
  if ((status.IsIOError() && !status.IsPathNotFound()) || is_passing) {
    throw Error("cannot {} the log {}: {}", action, directory_.string(), status.ToString());
  }
  refuse_damaged_log(directory_, status.ToString());
}

std::optional<std::string> Database::get(Table table, std::string_view key) const {
  std::string value;
  const rocksdb::Status status = db_->Get(rocksdb::ReadOptions(), handle(table), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check(status, "read");
  return value;
}

std::unique_ptr<rocksdb::Iterator> Database::iterate(Table table, bool will_return) const {
  rocksdb::ReadOptions options;
  options.verify_checksums = true;
  options.total_order_seek = true;
  options.fill_cache = will_return || table == Table::catalog || table == Table::envelopes;
  return std::unique_ptr<rocksdb::Iterator>(db_->NewIterator(options, handle(table)));
}

std::unique_ptr<rocksdb::Iterator> Database::iterate_match(std::string_view match) const {
  rocksdb::ReadOptions options;
  options.prefix_same_as_start = true;
  std::unique_ptr<rocksdb::Iterator> sources(db_->NewIterator(options, handle(Table::catalog)));
  sources->Seek(layout::catalog_key({match, {}}));
  return sources;
}

bool Database::valid(const rocksdb::Iterator& iterator) const {
  if (iterator.Valid()) return true;
  check(iterator.status(), "read");
  return false;
}

// Debian's RocksDB can abort if a flush that was asked for meets one that began by itself.
void Database::flush() const {
  check(db_->PauseBackgroundWork(), "write");
  check(db_->ContinueBackgroundWork(), "write");
  check(db_->Flush(rocksdb::FlushOptions(), handles_), "write");
}

void Database::start_flush() const {
  rocksdb::FlushOptions options;
  options.wait = false;
  options.allow_write_stall = true;
  check(db_->Flush(options, handles_), "write");
}

std::uint64_t Database::stored_bytes() const {
  std::uint64_t bytes = 0;
  for (rocksdb::ColumnFamilyHandle* table : handles_) {
    rocksdb::TablePropertiesCollection files;
    check(db_->GetPropertiesOfAllTables(table, &files), "read");
    for (const auto& [name, properties] : files)
      bytes += properties->raw_key_size + properties->raw_value_size;
  }
  return bytes;
}

Database::AtRest Database::envelopes_at_rest() const {
  const auto envelopes = iterate(Table::envelopes);
  envelopes->SeekToLast();
  if (!valid(*envelopes)) return {};
  const std::string_view key = envelopes->key().ToStringView();
  return {layout::read_block(BlockPlace::at_rest, key, envelopes->value().ToStringView())->end(),
          layout::read_block_key(key).entries_before + 1};
}

// One that it does not use may also be one that a compaction has replaced, and that opens.
void Database::check_tried_tables() {
  std::unique_lock lock(mutex_);
  std::set<std::string> unused = std::exchange(tried_tables_, {});
  lock.unlock();
  if (unused.empty()) return;
  std::vector<rocksdb::LiveFileMetaData> used;
  db_->GetLiveFilesMetaData(&used);
  for (const rocksdb::LiveFileMetaData& file : used) unused.erase(file.relative_filename);
  const std::unique_ptr<rocksdb::Env> env = make_guarded_env();
  rocksdb::Options options(rocksdb::DBOptions(), table_options(Table::batches));
  options.env = env.get();
  for (const std::string& name : unused) {
    const rocksdb::Status status = rocksdb::SstFileReader(options).Open(directory_ / name);
    if (status.IsCorruption()) check(status, "read");
  }
}

void Database::check_complete() const {
  // Envelopes are never overwritten, so RocksDB's own counts show a lost file with no scan.
  rocksdb::TablePropertiesCollection files;
  check(db_->GetPropertiesOfAllTables(handle(Table::envelopes), &files), "read");
  std::uint64_t held = 0;
  for (const auto& [name, properties] : files) held += properties->num_entries;
  for (const auto& property : {rocksdb::DB::Properties::kNumEntriesActiveMemTable,
                               rocksdb::DB::Properties::kNumEntriesImmMemTables}) {
    std::uint64_t entries = 0;
    if (db_->GetIntProperty(handle(Table::envelopes), property, &entries)) held += entries;
  }
  if (const std::uint64_t entries = envelopes_at_rest().entries; held < entries)
    refuse_damaged_log(directory_, fmt::format("it holds {} of {} blocks of envelopes", held, entries));
}

}  // namespace hindsight::storage

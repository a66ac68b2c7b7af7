#include "services/feed/feed_database.hpp"

#include <fcntl.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <random>

#include "base/os/file.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/log/guarded_env.hpp"
#include "storage/log/rocksdb_versions.hpp"

namespace hindsight::feed {
namespace {

constexpr const char* kIdKey = "id";

}  // namespace

FeedDatabase::FeedDatabase(std::filesystem::path directory)
    : directory_(std::move(directory)), env_(storage::make_guarded_env()) {}
FeedDatabase::~FeedDatabase() = default;

void FeedDatabase::close() {
  const std::scoped_lock lock(mutex_);
  database_.reset();
}

rocksdb::DB& FeedDatabase::database() {
  if (database_) return *database_;
  rocksdb::Options options;
  options.env = env_.get();
  options.create_if_missing = true;
  // The default would drop what follows damage, and a name that is forgotten may then skip events.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  storage::leave_recovery_to_reopening(options);
  options.allow_fallocate = false;
  options.write_buffer_size = std::size_t{2} << 20U;
  // Findings repeat one another's words, which only a large block lets the compressor see.
  rocksdb::BlockBasedTableOptions blocks = storage::portable_table_options();
  blocks.block_size = std::size_t{32} << 10U;
  // Every new finding's identity is looked for, and is in no file.
  blocks.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  options.compression = rocksdb::kZSTD;
  options.compression_opts.level = 1;
  options.max_file_opening_threads = 1;
  options.info_log_level = rocksdb::InfoLogLevel::WARN_LEVEL;
  options.keep_log_file_num = 1;
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  storage::OpenedDatabase opened = nullptr;
  check(rocksdb::DB::Open(options, directory_, &opened));
  database_ = storage::take(opened);
  const rocksdb::Status found = database_->Get(rocksdb::ReadOptions(), kIdKey, &id_);
  if (!found.IsNotFound()) {
    check(found);
  } else if (database_->GetLatestSequenceNumber() != 0) {
    check(rocksdb::Status::Corruption("it has lost its beginning"));
  } else {
    std::random_device random;
    id_ = fmt::format("{:08x}{:08x}", random(), random());
    rocksdb::WriteOptions durably;
    durably.sync = true;
    check(database_->Put(durably, kIdKey, id_));
  }
  return *database_;
}

std::string FeedDatabase::id() {
  const std::scoped_lock lock(mutex_);
  database();
  return id_;
}

void FeedDatabase::refuse_damaged(std::string_view how) const {
  throw storage::Damage(
      "{} is damaged: {}; stop the recorder and delete that folder, which holds no events, only findings and "
      "subscribers' places",
      directory_.string(), how);
}

void FeedDatabase::check(const rocksdb::Status& status) {
  if (status.ok()) return;
  database_.reset();
  if (status.IsCorruption() || status.IsPathNotFound()) refuse_damaged(status.ToString());
  throw Error("cannot use {}: {}", directory_.string(), status.ToString());
}

std::optional<std::string> FeedDatabase::get(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  std::string value;
  const rocksdb::Status status = database().Get(rocksdb::ReadOptions(), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check(status);
  return value;
}

void FeedDatabase::write(rocksdb::WriteBatch& batch, bool sync) {
  const std::scoped_lock lock(mutex_);
  rocksdb::WriteOptions options;
  options.sync = sync;
  check(database().Write(options, &batch));
}

void FeedDatabase::compact(const std::string& first, const std::string& last) {
  std::unique_lock lock(mutex_);
  database();
  std::shared_ptr<rocksdb::DB> compacted = database_;
  lock.unlock();
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  const rocksdb::Slice from(first);
  const rocksdb::Slice to(last);
  const rocksdb::Status status = compacted->CompactRange(options, &from, &to);
  compacted.reset();
  lock.lock();
  check(status);
  File(directory_, O_RDONLY | O_DIRECTORY).sync();
}

void FeedDatabase::put(const std::string& key, std::string_view value, bool sync) {
  rocksdb::WriteBatch batch;
  batch.Put(key, value);
  write(batch, sync);
}

void FeedDatabase::erase(const std::string& key) {
  rocksdb::WriteBatch batch;
  batch.Delete(key);
  write(batch, true);
}

std::vector<std::string> FeedDatabase::keys_under(const std::string& prefix, const std::string& after,
                                                  std::size_t most) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> keys;
  std::unique_ptr<rocksdb::Iterator> records(database().NewIterator(rocksdb::ReadOptions()));
  for (records->Seek(prefix + after + '\0');
       records->Valid() && records->key().starts_with(prefix) && keys.size() < most; records->Next())
    keys.emplace_back(records->key().ToStringView().substr(prefix.size()));
  const rocksdb::Status status = records->status();
  records.reset();  // A failure closes the database, which no iterator may outlive.
  check(status);
  return keys;
}

}  // namespace hindsight::feed

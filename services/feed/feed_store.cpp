#include "services/feed/feed_store.hpp"

#include <fcntl.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <random>
#include <set>

#include "base/os/file.hpp"
#include "storage/bytes/big_endian.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/log/guarded_env.hpp"
#include "storage/log/rocksdb_versions.hpp"

namespace hindsight::feed {
namespace {

constexpr const char* kCountKey = "count";
constexpr const char* kIdKey = "id";
constexpr const char* kProgressKey = "progress";
constexpr const char* kProgressMarkKey = "progress-mark";  // The first release stored none.
constexpr const char* kIndexedKey = "indexed";
constexpr const char* kSweptKey = "swept";

// A finding's number follows it.
std::string index_prefix(std::string_view match) {
  return "of-match/" + storage::to_big_endian(match.size()).append(match);
}

std::string message_key(std::uint64_t number) { return "message/" + storage::to_big_endian(number); }

std::uint64_t take_number(std::string_view& bytes) {
  const std::uint64_t number = storage::from_big_endian(bytes.substr(0, storage::kNumberBytes));
  bytes.remove_prefix(storage::kNumberBytes);
  return number;
}

}  // namespace

FeedStore::FeedStore(const std::filesystem::path& log)
    : directory_(log / kStoreFolder), env_(storage::make_guarded_env()) {}
FeedStore::~FeedStore() = default;

void FeedStore::close() {
  const std::scoped_lock lock(mutex_);
  database_.reset();
}

rocksdb::DB& FeedStore::database() {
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

std::string FeedStore::id() {
  const std::scoped_lock lock(mutex_);
  database();
  return id_;
}

void FeedStore::refuse_damaged(std::string_view how) const {
  throw storage::Damage(
      "{} is damaged: {}; stop the recorder and delete that folder, which holds no events, only findings and "
      "subscribers' places",
      directory_.string(), how);
}

void FeedStore::check(const rocksdb::Status& status) {
  if (status.ok()) return;
  database_.reset();
  if (status.IsCorruption() || status.IsPathNotFound()) refuse_damaged(status.ToString());
  throw Error("cannot use {}: {}", directory_.string(), status.ToString());
}

std::optional<std::string> FeedStore::get(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  std::string value;
  const rocksdb::Status status = database().Get(rocksdb::ReadOptions(), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check(status);
  return value;
}

void FeedStore::write(rocksdb::WriteBatch& batch, bool sync) {
  const std::scoped_lock lock(mutex_);
  rocksdb::WriteOptions options;
  options.sync = sync;
  check(database().Write(options, &batch));
}

std::vector<std::string> FeedStore::announce(const std::vector<Announcement>& announcements,
                                             const replay::LiveProgress& progress) {
  rocksdb::WriteBatch batch;
  std::vector<std::string> added;
  std::set<std::string> seen;
  std::uint64_t number = count();
  for (const auto& [identity, message] : announcements) {
    const std::string key = "identity/" + identity;
    if (!seen.insert(key).second || get(key)) continue;
    WireMessage framed = decode_message(message);
    framed.number = number;
    framed.message.position = to_number(progress.next - 1);
    batch.Put(key, {});
    batch.Put(message_key(number++), added.emplace_back(encode(framed)));
  }
  std::string state = storage::to_big_endian(to_number(progress.next));
  for (const std::string& match : progress.open_matches)
    state += storage::to_big_endian(match.size()) + match;
  batch.Put(kProgressKey, state);
  batch.Put(kProgressMarkKey, storage::to_big_endian(to_number(progress.mark.end)) +
                                  storage::to_big_endian(progress.mark.hash));
  batch.Put(kCountKey, storage::to_big_endian(number));
  write(batch, !added.empty());
  return added;
}

replay::LiveProgress FeedStore::progress() {
  const std::optional<std::string> state = get(kProgressKey);
  if (!state) return {};
  std::string_view rest = *state;
  replay::LiveProgress progress{storage::Position{take_number(rest)}};
  while (!rest.empty()) {
    const std::uint64_t size = take_number(rest);
    rest.remove_prefix(progress.open_matches.emplace_back(rest.substr(0, size)).size());
  }
  if (const std::optional<std::string> mark = get(kProgressMarkKey)) {
    rest = *mark;
    progress.mark = {storage::Position{take_number(rest)}, take_number(rest)};
  }
  return progress;
}

std::uint64_t FeedStore::count() {
  const std::optional<std::string> count = get(kCountKey);
  return count ? storage::from_big_endian(*count) : 0;
}

std::string FeedStore::message(std::uint64_t number) {
  std::optional<std::string> message = get(message_key(number));
  if (!message) refuse_damaged(fmt::format("it has lost finding number {}", number));
  return std::move(*message);
}

std::uint64_t FeedStore::first_from(storage::Position position) {
  std::uint64_t low = 0;
  for (std::uint64_t high = count(); low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    if (decode_message(message(middle)).message.position < to_number(position)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::uint64_t FeedStore::hash_of(std::uint64_t number) {
  const std::string stored = message(number);
  const Message decoded = decode_message(stored).message;
  if (decoded.kind == Message::Kind::pruned) return decoded.last_seq;
  return storage::from_big_endian(
      storage::bytes_of(storage::sha256({stored})).substr(0, storage::kNumberBytes));
}

// The index is made only when it is needed, so that it also covers what the first release stored.
void FeedStore::index_findings() {
  constexpr std::uint64_t kNumbersAWrite = 4096;
  const std::optional<std::string> indexed = get(kIndexedKey);
  for (std::uint64_t number = indexed ? storage::from_big_endian(*indexed) : 0; number < count();) {
    rocksdb::WriteBatch batch;
    for (const std::uint64_t end = std::min(count(), number + kNumbersAWrite); number < end; ++number) {
      const std::string stored = message(number);
      const Message decoded = decode_message(stored).message;
      if (decoded.kind == Message::Kind::finding)
        batch.Put(index_prefix(decoded.match).append(storage::to_big_endian(number)), {});
    }
    batch.Put(kIndexedKey, storage::to_big_endian(number));
    write(batch, false);
  }
}

std::vector<std::uint64_t> FeedStore::findings_of(std::string_view match) {
  index_findings();
  const std::string prefix = index_prefix(match);
  std::vector<std::uint64_t> numbers;
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<rocksdb::Iterator> entry(database().NewIterator(rocksdb::ReadOptions()));
  for (entry->Seek(prefix); entry->Valid() && entry->key().starts_with(prefix); entry->Next())
    numbers.push_back(storage::from_big_endian(entry->key().ToStringView().substr(prefix.size())));
  const rocksdb::Status status = entry->status();
  entry.reset();
  check(status);
  return numbers;
}

void FeedStore::compact(const std::string& first, const std::string& last) {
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

// They stay in the index until the end, so that after a crash all of this is done again.
void FeedStore::remove_findings(const std::map<std::uint64_t, std::string>& matches_by_number,
                                storage::Mark swept) {
  rocksdb::WriteBatch blanks;
  rocksdb::WriteBatch done;
  for (const auto& [number, match] : matches_by_number) {
    const Message blank{.kind = Message::Kind::pruned,
                        .position = decode_message(message(number)).message.position,
                        .last_seq = hash_of(number)};
    blanks.Put(message_key(number), encode(WireMessage{blank, number}));
    done.Delete(index_prefix(match).append(storage::to_big_endian(number)));
  }
  if (!matches_by_number.empty()) {
    write(blanks, false);
    compact(message_key(matches_by_number.begin()->first), message_key(matches_by_number.rbegin()->first));
  }
  done.Put(kSweptKey, storage::to_big_endian(to_number(swept.end)) + storage::to_big_endian(swept.hash));
  write(done, false);
}

storage::Mark FeedStore::swept() {
  const std::optional<std::string> mark = get(kSweptKey);
  if (!mark) return {};
  std::string_view rest = *mark;
  return {storage::Position{take_number(rest)}, take_number(rest)};
}

std::optional<FeedStore::Place> FeedStore::place(const std::string& name) {
  const std::optional<std::string> value = get("cursor/" + name);
  if (!value) return std::nullopt;
  std::string_view rest = *value;
  const Cursor cursor{take_number(rest), take_number(rest)};
  return Place{cursor, std::string(rest)};
}

void FeedStore::set_place(const std::string& name, const Place& place, bool sync) {
  put("cursor/" + name,
      storage::to_big_endian(place.cursor.position) + storage::to_big_endian(place.cursor.number) +
          place.mark,
      sync);
}

std::vector<ListedName> FeedStore::places(const std::string& prefix, const std::string& after,
                                          std::size_t most) {
  std::vector<ListedName> listed;
  for (const std::string& name : keys_under("cursor/" + prefix, after, most)) {
    if (const std::optional<Place> stored = place(prefix + name)) listed.push_back({name, stored->cursor});
  }
  return listed;
}

void FeedStore::forget_place(const std::string& name) { erase("cursor/" + name); }

void FeedStore::put(const std::string& key, std::string_view value, bool sync) {
  rocksdb::WriteBatch batch;
  batch.Put(key, value);
  write(batch, sync);
}

void FeedStore::erase(const std::string& key) {
  rocksdb::WriteBatch batch;
  batch.Delete(key);
  write(batch, true);
}

std::vector<std::string> FeedStore::keys_under(const std::string& prefix, const std::string& after,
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

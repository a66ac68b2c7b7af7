#include "storage/log/compactor.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "base/os/file.hpp"
#include "base/os/priority.hpp"
#include "base/os/shared_file.hpp"
#include "schemas/events/limits.hpp"
#include "storage/bytes/big_endian.hpp"
#include "storage/log/database.hpp"
#include "storage/log/layout.hpp"

namespace hindsight::storage {
namespace {

constexpr const char* kUnreclaimedFile = "UNRECLAIMED";

// Rewrites the table files that hold keys from `first` to `last`, which frees what was deleted or replaced.
void compact_range(const Database& database, Table table, const rocksdb::Slice& first,
                   const rocksdb::Slice& last) {
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.exclusive_manual_compaction = false;
  options.allow_write_stall =
      true;  // Otherwise it would first wait, and then flush at a time not of our choosing.
  database.check(database.db().CompactRange(options, database.handle(table), &first, &last), "write");
}

void compact_journal(const Database& database, Position journal_start) {
  if (journal_start == Position{}) return;
  compact_range(database, Table::journal, layout::position_key({}), layout::position_key(journal_start - 1));
}

// Each list has the names of small files that lie next to one another, and are enough to be worth merging.
std::vector<std::vector<std::string>> small_neighbours(const rocksdb::LevelMetaData& level) {
  constexpr std::uint64_t kSmallBytes = std::uint64_t{16} << 20U;
  constexpr std::size_t kFewest = 8;
  std::vector<std::vector<std::string>> lists(1);
  std::uint64_t bytes = 0;
  for (const rocksdb::SstFileMetaData& file : level.files) {
    const bool is_small = file.size < kSmallBytes && !file.being_compacted;
    if (is_small) lists.back().push_back(file.name);
    bytes += file.size;
    if (is_small && (bytes < 4 * kSmallBytes || lists.back().size() < kFewest)) continue;
    lists.emplace_back();
    bytes = 0;
  }
  std::erase_if(lists, [](const auto& names) { return names.size() < kFewest; });
  return lists;
}

void merge_small_files(const Database& database) {
  rocksdb::CompactionOptions options;
  options.compression = rocksdb::kDisableCompressionOption;  // That is, as the table's own options say.
  for (const Table table : kTables) {
    rocksdb::ColumnFamilyMetaData files;
    database.db().GetColumnFamilyMetaData(database.handle(table), &files);
    for (const rocksdb::LevelMetaData& level : files.levels) {
      if (level.level == 0) continue;
      for (const std::vector<std::string>& names : small_neighbours(level)) {
        const rocksdb::Status status =
            database.db().CompactFiles(options, database.handle(table), names, level.level);
        // These two say that RocksDB's own compaction has taken one of the files meanwhile.
        if (!status.IsAborted() && !status.IsInvalidArgument()) database.check(status, "write");
      }
    }
  }
}

// Debian's RocksDB can abort if a flush that was asked for meets one that began by itself. So each of ours,
// and each compaction that may need one, begins only when none is under way.
bool is_flushing(const Database& database) {
  std::uint64_t memtables = 0;
  database.db().GetAggregatedIntProperty(rocksdb::DB::Properties::kNumImmutableMemTable, &memtables);
  return memtables != 0;
}

}  // namespace

// The file is never synced. If it is lost or wrong, some space stays in use until RocksDB comes by.
Compactor::Compactor(const Database& database) : database_(&database) {
  const std::string stored = read_file_if_present(database.directory() / kUnreclaimedFile).value_or("");
  for (std::string_view rest = stored; rest.size() >= 2 * kNumberBytes;
       rest.remove_prefix(2 * kNumberBytes)) {
    const SourceId first{from_big_endian(rest.substr(0, kNumberBytes))};
    pruned_.push_back(
        {first, std::max(first, SourceId{from_big_endian(rest.substr(kNumberBytes, kNumberBytes))})});
  }
}

Compactor::~Compactor() { cancel(); }

void Compactor::cancel() {
  if (!jobs_.empty()) {
    database_->db().DisableManualCompaction();
    jobs_.clear();
    database_->db().EnableManualCompaction();
  }
  pruned_ = joined(pruned_, std::exchange(reclaiming_, {}));
  stage_ = Stage::idle;
}

// One player's sources lie all over a log, and must not have all that is between them rewritten.
Compactor::SourceRanges Compactor::joined(SourceRanges one, const SourceRanges& other) {
  constexpr std::uint64_t kPositionsInAFile = std::uint64_t{1} << 19U;
  one.insert(one.end(), other.begin(), other.end());
  std::ranges::sort(one, {}, &SourceRange::first);
  SourceRanges ranges;
  for (const SourceRange range : one) {
    if (ranges.empty() || to_number(range.first) > to_number(ranges.back().last) + kPositionsInAFile)
      ranges.push_back(range);
    ranges.back().last = std::max(ranges.back().last, range.last);
  }
  return ranges;
}

void Compactor::note_pruned(std::span<const SourceId> sources) {
  SourceRanges each;
  each.reserve(sources.size());
  for (const SourceId source : sources) each.push_back({source, source});
  pruned_ = joined(std::move(each), pruned_);
  save_pruned();
}

void Compactor::save_pruned() const {
  const std::filesystem::path path = database_->directory() / kUnreclaimedFile;
  std::string stored;
  for (const SourceRange range : joined(pruned_, reclaiming_))
    stored.append(to_big_endian(to_number(range.first))).append(to_big_endian(to_number(range.last)));
  if (stored.empty()) return void(std::filesystem::remove(path));
  File(path, O_WRONLY | O_CREAT).write_at(0, stored);
  std::filesystem::resize_file(path, stored.size());
}

void Compactor::compact_batches(const SourceRanges& ranges) const {
  for (const SourceRange range : ranges) {
    compact_range(*database_, Table::batches, layout::batch_prefix(range.first),
                  layout::batch_key(range.last, limits::kMaxSeq));
  }
}

void Compactor::step(Position journal_start) {
  constexpr std::chrono::seconds kMergeInterval(10);
  const auto start = [this](const auto& job) {
    jobs_.push_back(std::async(std::launch::async, [job] { give_way(), job(); }));
  };
  for (; !jobs_.empty(); jobs_.pop_back()) {
    if (jobs_.back().wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    jobs_.back().get();
  }
  if (stage_ == Stage::flushing) {
    if (is_flushing(*database_)) return;
    if (!reclaiming_.empty()) start([this, ranges = reclaiming_] { compact_batches(ranges); });
    start([this, journal_start] { compact_journal(*database_, journal_start); });
    stage_ = Stage::reclaiming;
    return;
  }
  if (std::exchange(stage_, Stage::idle) == Stage::reclaiming) {
    reclaiming_.clear();
    save_pruned();
  }
  if (const auto now = std::chrono::steady_clock::now(); now >= merge_at_) {
    merge_at_ = now + kMergeInterval;
    start([this] { merge_small_files(*database_); });
    stage_ = Stage::merging;
  } else if (is_requested_ && !is_flushing(*database_)) {
    database_->start_flush();
    reclaiming_ = std::exchange(pruned_, {});
    is_requested_ = false;
    stage_ = Stage::flushing;
  }
}

void Compactor::tidy_now(Position journal_start) {
  cancel();
  database_->flush();
  compact_journal(*database_, journal_start);
  merge_small_files(*database_);
}

void Compactor::reclaim_now(Position journal_start) {
  tidy_now(journal_start);
  compact_batches(pruned_);
  pruned_.clear();
  save_pruned();
}

}  // namespace hindsight::storage

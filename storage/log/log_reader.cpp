#include "storage/log/log_reader.hpp"

#include <fcntl.h>

#include <chrono>
#include <thread>
#include <utility>

#include "storage/bytes/damage.hpp"
#include "storage/log/database.hpp"

namespace hindsight::storage {
namespace {

// Changes whenever the writer flushes or compacts, and before it deletes any file.
std::map<std::string, std::uintmax_t> manifest_sizes(const std::filesystem::path& directory) {
  std::map<std::string, std::uintmax_t> sizes;
  std::error_code gone;  // The whole log may be, which the next step finds.
  for (const auto& entry : std::filesystem::directory_iterator(directory, gone)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("MANIFEST-")) sizes[name] = entry.file_size(gone);
  }
  return sizes;
}

}  // namespace

void check_log_at_rest(const std::filesystem::path& directory, rocksdb::Env* env) {
  const Database database(directory, Database::Mode::strict, env);
  Journal journal;
  journal.catch_up(database);
  LogView(database, journal).check_complete(read_durable_size(directory));
}

LogReader::LogReader(const std::filesystem::path& directory) : directory_(directory) {
  id_ = open();
  end_ = view().mark_at(view().end());
}
LogReader::LogReader(LogReader&&) noexcept = default;
LogReader& LogReader::operator=(LogReader&&) noexcept = default;
LogReader::~LogReader() = default;

// Returns the log's id.
std::string LogReader::open() {
  constexpr int kAttempts = 40;
  for (int attempt = 1;; ++attempt) {
    database_.reset();
    stamp_ = read_marker_stamp(directory_);
    std::string id = read_log_id(directory_);
    // With no writer, a failure cannot be a race. A live writer made the strict check when it started.
    const std::optional<File> at_rest = exclude_writers(directory_);
    try {
      if (at_rest) check_log_at_rest(directory_);
      database_ = std::make_unique<Database>(directory_, Database::Mode::secondary);
      journal_ = std::make_unique<Journal>();
      manifests_ = manifest_sizes(directory_);
      at_rest ? journal_->catch_up(*database_) : catch_up();
      return id;
    } catch (const Error&) {
      database_.reset();
      if (at_rest || attempt == kAttempts) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2 * attempt));
  }
}

// A write-ahead log that is flushed and deleted in mid-read leaves a hole, with no error. So go round until
// the manifest has held still throughout.
void LogReader::catch_up() {
  constexpr int kRounds = 100;
  const std::uint64_t durable_size = read_durable_size(directory_);
  for (int round = 0; round < kRounds; ++round) {
    manifests_ = manifest_sizes(directory_);
    database_->check(database_->db().TryCatchUpWithPrimary(), "read");
    if (manifest_sizes(directory_) != manifests_) continue;
    database_->check_tried_tables();
    journal_->catch_up(*database_);
    return view().check_complete(durable_size);
  }
  throw Error("cannot read the log {}: its files change too fast", directory_.string());
}

// RocksDB aborts if it is asked to catch up with another log than the one it opened.
bool LogReader::try_to_catch_up() try {
  if (!database_ || read_marker_stamp(directory_) != stamp_) return false;
  // A writer that opens a log of format 1 adds a table, which only a new reader sees.
  if (!database_->has(Table::journal) && read_marker(directory_).format != 1) return false;
  catch_up();
  return true;
} catch (const Error&) {
  return false;  // Files moved under us. Opening afresh tells that from damage.
}

LogChange LogReader::refresh() {
  const auto manifests = manifests_;
  const std::string id = try_to_catch_up() ? id_ : open();
  const bool is_same_log = std::exchange(id_, id) == id;
  const Mark before = std::exchange(end_, view().mark_at(view().end()));
  if (!is_same_log || !view().has(before)) return LogChange::replaced;
  return end_ == before && manifests_ == manifests ? LogChange::none : LogChange::written;
}

void LogReader::sync() const {
  for (const auto& entry : std::filesystem::directory_iterator(directory_)) {
    if (entry.path().extension() != ".log") continue;
    try {
      File(entry.path(), O_RDONLY).sync();
    } catch (const Error&) {
      // The writer deletes one only after it has synced its content elsewhere.
      if (std::filesystem::exists(entry.path())) throw;
    }
  }
  File(directory_, O_RDONLY | O_DIRECTORY).sync();
}

}  // namespace hindsight::storage

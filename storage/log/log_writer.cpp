#include "storage/log/log_writer.hpp"

#include <rocksdb/write_batch.h>

#include <algorithm>
#include <cassert>
#include <exception>

#include "schemas/events/limits.hpp"
#include "storage/log/damage.hpp"
#include "storage/log/database.hpp"
#include "storage/log/layout.hpp"
#include "storage/log/overlap.hpp"

namespace hindsight::storage {
namespace {

// Marks the writer as failed if the scope is left by an exception: its tree may then be ahead of the disk.
class FailureGuard {
 public:
  explicit FailureGuard(bool& failed) : failed_(&failed) {
    if (failed) throw Error("the log must be opened again after a failed write");
  }
  FailureGuard(FailureGuard&&) = delete;
  ~FailureGuard() { *failed_ = std::uncaught_exceptions() > exceptions_; }

 private:
  bool* failed_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace

LogWriter::LogWriter(const std::filesystem::path& directory, WriterOptions options)
    : options_(std::move(options)), directory_(directory), pending_(std::make_unique<rocksdb::WriteBatch>()) {
  const bool is_new = directory_.is_new();
  // Opening to write deletes the files that a damaged manifest has lost track of, so look first.
  if (!is_new)
    Database(directory, Database::Mode::strict, options_.env).check_complete(read_durable_size(directory));
  database_ = std::make_unique<Database>(directory, is_new ? Database::Mode::create : Database::Mode::write,
                                         options_.env);
  if (is_new) directory_.finish_creating(options_.id);
  id_ = read_log_id(directory);
  const LogView log(*database_);
  tree_ = merkle::Frontier(log.size(), log.tree());
  committed_size_ = tree_.size();
  directory_.set_durable_size(committed_size_);
}

LogWriter::~LogWriter() {
  // Only spares the next reader a replay of the write-ahead log, so a failure loses nothing.
  if (!failed_) database_->flush().PermitUncheckedError();
}

LogView LogWriter::view() {
  const FailureGuard guard(failed_);
  write_pending(false);
  return LogView(*database_);
}

LogWriter::SourceState& LogWriter::state_of(const BatchHeader& header) {
  const auto [entry, is_new] = sources_.try_emplace(layout::catalog_key({header.match, header.source}));
  if (is_new) {
    const LogView log(*database_);
    entry->second.id = log.find_source(header.match, header.source);
    if (entry->second.id) entry->second.last_seq = log.last_seq(*entry->second.id);
  }
  return entry->second;
}

Appended LogWriter::append(const PreparedBatch& batch, const Receipt& receipt) {
  const FailureGuard guard(failed_);
  SourceState& source = state_of(batch.header);
  Overlap overlap{.is_disjoint = true};
  if (batch.header.first_seq <= source.last_seq) overlap = find_overlap(view(), *source.id, batch);
  if (overlap.is_disjoint) {
    put_batch(source, batch, receipt);
    return {batch.header.events()};
  }
  Appended appended{.conflict = overlap.conflict};
  for (std::string& bytes : overlap.remainder) {
    const PreparedBatch part = prepare(std::move(bytes), checker_);
    put_batch(source, part, receipt);
    appended.new_events += part.header.events();
  }
  return appended;
}

std::uint64_t LogWriter::store(std::string batch) {
  const Appended appended = append(prepare(std::move(batch), checker_), {.time = wall_clock_now()});
  if (appended.conflict) throw Error(*appended.conflict);
  commit_if_large();
  return appended.new_events;
}

void LogWriter::put_batch(SourceState& source, const PreparedBatch& batch, const Receipt& receipt) {
  const BatchHeader& header = batch.header;
  const Position position{tree_.size()};
  if (!source.id) {
    source.id = layout::source_starting_at(position);
    database_->check(
        pending_->Put(database_->handle(Table::catalog), layout::catalog_key({header.match, header.source}),
                      layout::catalog_value(*source.id)),
        "write");
  }
  source.last_seq = std::max(source.last_seq, header.last_seq);
  const bool raw = batch.compressed.empty();
  const std::string key = layout::batch_key(*source.id, header.first_seq);
  const std::string prefix = layout::batch_value_header(
      {position, static_cast<std::uint32_t>(header.events()), raw ? Codec::raw : Codec::zstd});
  const rocksdb::Slice key_part(key);
  const std::array<rocksdb::Slice, 2> value_parts{prefix, raw ? batch.bytes : batch.compressed};
  database_->check(pending_->Put(database_->handle(Table::batches), {&key_part, 1}, {value_parts.data(), 2}),
                   "write");
  put_envelope(
      {position, receipt, header.match, header.source, header.first_seq, header.last_seq, batch.hash},
      batch.bytes);
}

void LogWriter::put_envelope(const Envelope& envelope, std::string_view batch) {
  assert(envelope.position == Position{tree_.size()});
  const std::string leaf = encode_envelope(envelope);
  const std::string value = layout::envelope_value(tree_.append(merkle::leaf_hash(leaf)), leaf);
  database_->check(
      pending_->Put(database_->handle(Table::envelopes), layout::envelope_key(envelope.position), value),
      "write");
  if (options_.on_append) options_.on_append(envelope, batch);
}

void LogWriter::prune(std::span<const Position> positions, const Receipt& receipt) {
  assert(std::ranges::adjacent_find(positions, std::greater_equal()) == positions.end());
  if (positions.empty()) return;
  const LogView log = view();
  const FailureGuard guard(failed_);
  Envelope record{.position = Position{tree_.size()}, .receipt = receipt};
  for (const Position position : positions) {
    const Envelope envelope = log.envelope(position);
    const std::optional<SourceId> source = log.find_source(envelope.match, envelope.source);
    if (!source) throw Damage("the batch at position {} has no source", position);
    // The seq range stays, so that a repeat of these events is still dropped.
    const std::string stub =
        layout::batch_value_header({position, static_cast<std::uint32_t>(envelope.events()), Codec::pruned});
    database_->check(pending_->Put(database_->handle(Table::batches),
                                   layout::batch_key(*source, envelope.first_seq), stub),
                     "write");
    const auto [low, high] = pruned_sources_.value_or(std::pair(*source, *source));
    pruned_sources_ = {std::min(low, *source), std::max(high, *source)};
    if (!record.pruned.empty() && record.pruned.back().last + 1 == position) {
      record.pruned.back().last = position;
    } else {
      record.pruned.push_back({position, position});
    }
  }
  put_envelope(record, {});
}

void LogWriter::write_pending(bool sync) {
  rocksdb::WriteOptions options;
  options.sync = sync;
  if (pending_->Count() != 0) {
    database_->check(database_->db().Write(options, pending_.get()), "write");
  } else if (sync) {
    database_->check(database_->db().SyncWAL(), "write");
  }
  pending_->Clear();
}

void LogWriter::commit() {
  constexpr std::size_t kSourcesCached = 100'000;
  const FailureGuard guard(failed_);
  if (committed_size_ == tree_.size()) return;
  write_pending(true);
  committed_size_ = tree_.size();
  directory_.set_durable_size(committed_size_);
  // state_of() reads the database, so the cache may be dropped only while no write is pending.
  if (sources_.size() > kSourcesCached) sources_.clear();
}

void LogWriter::commit_if_large() {
  constexpr std::size_t kCommitBytes = std::size_t{4} << 20U;
  if (pending_->GetDataSize() >= kCommitBytes) commit();
}

void LogWriter::reclaim_space() {
  commit();
  if (!pruned_sources_) return;
  const std::string first = layout::batch_prefix(pruned_sources_->first);
  const std::string last = layout::batch_key(pruned_sources_->second, limits::kMaxSeq);
  const rocksdb::Slice begin(first);
  const rocksdb::Slice end(last);
  pruned_sources_.reset();
  const FailureGuard guard(failed_);
  database_->check(database_->db().CompactRange({}, database_->handle(Table::batches), &begin, &end),
                   "write");
}

}  // namespace hindsight::storage

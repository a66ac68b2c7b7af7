#include "storage/log/log_writer.hpp"

#include <rocksdb/write_batch.h>

#include <algorithm>
#include <cassert>
#include <exception>

#include "base/terminal/printable.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/log/database.hpp"
#include "storage/log/layout.hpp"
#include "storage/log/log_reader.hpp"
#include "storage/log/overlap.hpp"
#include "storage/log/repack.hpp"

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
    : options_(std::move(options)),
      directory_(directory, options_.is_copy),
      pending_(std::make_unique<rocksdb::WriteBatch>()) {
  const bool is_new = directory_.is_new();
  if (!is_new) {
    // Opening to write deletes the files that a damaged manifest has lost track of, so look first.
    check_log_at_rest(directory, options_.env);
    // What an earlier format stored is read where it lies, so the marker is all that changes.
    const Marker marker = read_marker(directory);
    id_ = marker.format == kLogFormat ? marker.id : directory_.write_marker(marker.id);
  }
  database_ = std::make_unique<Database>(directory, is_new ? Database::Mode::create : Database::Mode::write,
                                         options_.env);
  if (is_new) id_ = directory_.write_marker(options_.id);
  compactor_.emplace(*database_);
  journal_.catch_up(*database_);
  const LogView log(*database_, journal_);
  tree_ = merkle::Frontier(log.size(), log.tree());
  committed_size_ = tree_.size();
  directory_.set_durable_size(committed_size_);
}

// This only leaves the log small and quick to open, so a failure loses nothing.
LogWriter::~LogWriter() {
  try {
    const FailureGuard guard(failed_);
    repack_all();
    compactor_->tidy_now(journal_.first());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next writer does it.
  }
}

LogView LogWriter::view() {
  const FailureGuard guard(failed_);
  write_pending(false);
  return {*database_, journal_};
}

LogWriter::SourceState& LogWriter::state_of(const BatchHeader& header) {
  const auto [entry, is_new] = sources_.try_emplace(layout::catalog_key({header.match, header.source}));
  SourceState& state = entry->second;
  if (!is_new) return state;
  const LogView log(*database_, journal_);
  if (const std::optional<SourceId> id = log.find_source(header.match, header.source))
    state = {id, log.last_seq(*id), log.first_receipt(*id).sender};
  return state;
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
  if (overlap.is_unproven && options_.warn && receipt.time > kept_out_until_ &&
      !std::exchange(source.was_warned_of, true)) {
    options_.warn(
        fmt::format("source {} in match {} has sent events from #{} whose numbers were pruned, so they are "
                    "dropped as repeats "
                    "without being compared; a new run needs a new match or source name",
                    in_quotes(batch.header.source), in_quotes(batch.header.match), batch.header.first_seq));
  }
  Appended appended{.conflict = overlap.conflict};
  for (std::string& bytes : overlap.remainder) {
    const PreparedBatch part = preparer_.prepare(std::move(bytes), batch.form());
    put_batch(source, part, receipt);
    appended.new_events += part.header.events();
  }
  return appended;
}

std::uint64_t LogWriter::store(std::string batch) {
  const Appended appended = append(preparer_.prepare(std::move(batch)), {.time = wall_clock_now()});
  if (appended.conflict) throw Error(*appended.conflict);
  commit_if_large();
  return appended.new_events;
}

// Returns true if it is the first source of its match.
bool LogWriter::add_source(SourceState& source, const BatchHeader& header, const Receipt& receipt) {
  const SourceId id = layout::source_starting_at(Position{tree_.size()});
  source = {.id = id, .first_sender = receipt.sender};
  ++new_sources_;
  database_->check(
      pending_->Put(database_->handle(Table::catalog), layout::catalog_key({header.match, header.source}),
                    layout::catalog_value(id)),
      "write");
  return pending_matches_.insert(header.match).second &&
         !LogView(*database_, journal_).has_match(header.match);
}

void LogWriter::put_batch(SourceState& source, const PreparedBatch& batch, const Receipt& receipt) {
  const BatchHeader& header = batch.header;
  const bool opens_match = !source.id && add_source(source, header, receipt);
  source.last_seq = std::max(source.last_seq, header.last_seq);
  const Payload payload = batch.payload();
  put_envelope({Position{tree_.size()}, receipt, header.match, header.source, header.first_seq,
                header.last_seq, batch.hash, payload.form},
               {.sender = receipt.sender,
                .match = header.match,
                .source = header.source,
                .source_id = source.id,
                .seqs = payload.seqs,
                .has_first_sender = receipt.sender == source.first_sender,
                .journaled = payload.bytes,
                .previous_seq = header.previous_seq,
                .opens_match = opens_match});
}

void LogWriter::put_envelope(const Envelope& envelope, EnvelopeRow row) {
  // Damage to a block loses all of it.
  constexpr std::size_t kMostBlockBytes = std::size_t{64} << 10U;
  assert(envelope.position == Position{tree_.size()});
  const std::string leaf = encode_envelope(envelope);
  const std::span<const Hash> nodes = tree_.append(merkle::leaf_hash(leaf));
  row.position = envelope.position;
  row.received = envelope.receipt.time;
  row.leaf_check = leaf_check_of(nodes.front());
  if (envelope.form != Form::packed) row.leaf = leaf;
  open_block_.add(row);
  for (unsigned level = kLowestStoredLevel; level < nodes.size(); ++level)
    open_block_.add_node(level, nodes[level]);
  if (open_block_.size() >= kMostBlockBytes) close_block();
}

void LogWriter::close_block() {
  if (open_block_.rows() == 0) return;
  auto block =
      std::make_shared<const EnvelopeBlock>(BlockPlace::journal, journal_.end(), open_block_.finish());
  database_->check(
      pending_->Put(database_->handle(Table::journal), layout::position_key(block->first()), block->bytes()),
      "write");
  if (options_.on_append) options_.on_append(block);
  journal_.add(std::move(block));
}

// The runs are replaced in the same write as records their pruning.
void LogWriter::prune(const PruningDraft& draft, const Receipt& receipt) {
  constexpr std::size_t kRangesPerRecord = 16384;
  const FailureGuard guard(failed_);
  const auto& remains = draft.remains();
  if (remains.empty()) return;
  const std::string stamp = pruning_stamp(receipt.time);
  std::vector<SourceId> sources;
  sources.reserve(remains.size());
  for (const auto& [run, value] : remains) {
    sources.push_back(run.first);
    database_->check(
        pending_->Put(database_->handle(Table::batches), layout::batch_key(run.first, run.second),
                      std::string(value).append(stamp)),
        "write");
  }
  compactor_->note_pruned(sources);
  const std::vector<PositionRange> ranges = draft.positions();
  for (std::span rest = ranges; !rest.empty();) {
    const std::span part = rest.first(std::min(rest.size(), kRangesPerRecord));
    put_envelope(
        {.position = Position{tree_.size()}, .receipt = receipt, .pruned = {part.begin(), part.end()}}, {});
    rest = rest.subspan(part.size());
  }
}

void LogWriter::keep_out(const PrunedEvents& events) {
  const FailureGuard guard(failed_);
  assert(events.seqs.events() <= PrunedEvents::kMostEvents);
  kept_out_until_ = std::max(kept_out_until_, events.pruned_at);
  SourceState& source = state_of({.match = events.match, .source = events.source});
  std::vector<SeqRange> lacking;
  Seq next = events.seqs.first;
  if (next <= source.last_seq) {
    for (BatchScan scan = view().batches(*source.id, next); const StoredBatch* batch = scan.next();) {
      if (batch->seqs.first > events.seqs.last) break;
      if (batch->seqs.first > next) lacking.push_back({next, batch->seqs.first - 1});
      next = batch->seqs.last + 1;
    }
  }
  if (next <= events.seqs.last) lacking.push_back({next, events.seqs.last});
  if (lacking.empty()) return;
  const Position first{tree_.size()};
  for (const SeqRange seqs : lacking) put_placeholder(source, events, seqs);
  const Position end{tree_.size()};
  put_envelope({.position = end, .receipt = {.time = events.pruned_at}, .pruned = {{first, end - 1}}}, {});
}

// Its time of arrival is left at 0, so that it never holds up the pruning of older matches behind it.
void LogWriter::put_placeholder(SourceState& source, const PrunedEvents& events, SeqRange seqs) {
  if (!source.id) add_source(source, {.match = events.match, .source = events.source}, {});
  source.last_seq = std::max(source.last_seq, seqs.last);
  const std::string stamp = pruning_stamp(events.pruned_at);
  put_envelope({Position{tree_.size()}, {}, events.match, events.source, seqs.first, seqs.last},
               {.source_id = source.id, .seqs = seqs, .journaled = stamp, .previous_seq = seqs.first - 1});
}

void LogWriter::write_pending(bool sync) {
  close_block();
  rocksdb::WriteOptions options;
  options.sync = sync;
  if (pending_->Count() != 0) {
    database_->check(database_->db().Write(options, pending_.get()), "write");
  } else if (sync) {
    database_->check(database_->db().SyncWAL(), "write");
  }
  pending_->Clear();
  pending_matches_.clear();
}

void LogWriter::commit() {
  constexpr std::size_t kSourcesCached = 100'000;
  const FailureGuard guard(failed_);
  if (committed_size_ == tree_.size()) return;
  write_pending(true);
  committed_size_ = tree_.size();
  directory_.set_durable_size(committed_size_);
  keep_repacking();
  // state_of() reads the database, so the cache may be dropped only while no write is pending.
  if (sources_.size() > kSourcesCached) sources_.clear();
}

void LogWriter::finish_copy() {
  commit();
  directory_.finish_copy();
}

void LogWriter::commit_if_large() {
  constexpr std::size_t kCommitBytes = std::size_t{4} << 20U;
  if (pending_->GetDataSize() >= kCommitBytes) commit();
}

// It waits for a repacking only if the journal has doubled meanwhile, which bounds the journal.
void LogWriter::keep_repacking() {
  // With many sources, each needs a longer journal to have enough for a run that compresses.
  constexpr std::size_t kBytesASource = 4096;
  const std::size_t due =
      std::clamp(journal_.sources() * kBytesASource, options_.repack_bytes, 2 * options_.repack_bytes);
  if (repacking_.valid() && (journal_.bytes() >= 2 * due ||
                             repacking_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)) {
    finish_repack();
  }
  // Each source is an entry to write at the end, and commits wait for that.
  constexpr std::size_t kMostSources = 40'000;
  // Sources that come by the thousand are mostly short, and gain nothing from a longer journal.
  constexpr std::size_t kMostNewSources = 8000;
  if (!repacking_.valid() && (journal_.bytes() >= due || journal_.sources() >= kMostSources ||
                              new_sources_ >= kMostNewSources || journal_.first() < repack_before_)) {
    start_repack();
  }
}

void LogWriter::start_repack() {
  assert(pending_->Count() == 0 && journal_.end() == Position{tree_.size()});
  repacking_end_ = journal_.end();
  new_sources_ = 0;
  repacking_ = std::async(std::launch::async,
                          [part = JournalPart{{journal_.blocks().begin(), journal_.blocks().end()}, tree_},
                           database = database_.get()] { return repack(part, *database); });
}

// The write needs no sync: if it is lost, the journal still has all that it moved.
void LogWriter::finish_repack() {
  database_->check(database_->db().Write({}, repacking_.get().get()), "write");
  journal_.forget_before(repacking_end_);
}

void LogWriter::repack_all() {
  const FailureGuard guard(failed_);
  write_pending(false);
  if (repacking_.valid()) finish_repack();
  if (journal_.blocks().empty()) return;
  start_repack();
  finish_repack();
}

void LogWriter::reclaim_space() {
  commit();
  const FailureGuard guard(failed_);
  if (compactor_->holds_pruned()) compactor_->reclaim_now(journal_.first());
}

void LogWriter::tend() {
  commit();
  const FailureGuard guard(failed_);
  keep_repacking();
  if (journal_.first() >= reclaim_after_) compactor_->step(journal_.first());
}

void LogWriter::request_reclaim() {
  reclaim_after_ = repack_before_;
  compactor_->request_reclaim();
}

}  // namespace hindsight::storage

#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "storage/log/compactor.hpp"
#include "storage/log/directory.hpp"
#include "storage/log/log_view.hpp"
#include "storage/log/pruned_events.hpp"
#include "storage/log/pruning_draft.hpp"
#include "storage/payload/prepared_batch.hpp"

namespace rocksdb {
class Env;
class WriteBatch;
}  // namespace rocksdb

namespace hindsight::storage {

struct WriterOptions {
  std::string id{};             // For a new log; random if empty.
  rocksdb::Env* env = nullptr;  // Lets a test put a failing disk underneath.
  // The journal is repacked once it is this large, or up to twice that if it has thousands of sources.
  std::size_t repack_bytes = std::size_t{32} << 20U;
  // Hears of each block of the journal, in order, before it is written. It is not durable until commit().
  std::function<void(SharedBlock)> on_append{};
  // Hears, once for a source, that events were dropped as repeats of pruned ones and could not be compared.
  std::function<void(const std::string&)> warn{};
  bool is_copy = false;  // Nothing can open the new log until finish_copy().
};

struct Appended {
  std::uint64_t new_events = 0;           // The rest were repeats.
  std::optional<std::string> conflict{};  // Why nothing of the batch was stored.
};

// The one writer of a log, which it creates if need be. One thread at a time may use it, and it repacks the
// journal on another. Once append(), prune() or commit() has thrown it refuses more: open a new one, and send
// again what was not committed.
class LogWriter {
 public:
  // Throws if another writer has the log, if the directory holds something else, or if the log is damaged. A
  // log of an earlier format takes this build's, and earlier builds then refuse it.
  explicit LogWriter(const std::filesystem::path& directory, WriterOptions options = {});
  LogWriter(LogWriter&&) = delete;
  // What was appended and not committed may or may not be kept.
  ~LogWriter();

  // Adds the batch's new events, and drops those that the log has or once had. A source's batches may come in
  // any order. If an event differs from the one stored under its seq, it adds nothing and says why. Nothing
  // is durable until commit(). Throws only if the disk fails or the log is damaged.
  Appended append(const PreparedBatch& batch, const Receipt& receipt);
  // For tools: checks and appends a batch as received now, and commits from time to time. Throws on a
  // conflict.
  std::uint64_t store(std::string batch);
  // Removes the runs of a draft, and appends envelopes that say so. None of them may have been pruned since
  // it took them.
  void prune(const PruningDraft& draft, const Receipt& receipt);
  // Makes a pruning in another log of the same events hold here: for those that this log lacks, it appends
  // placeholders, and a record of their pruning. They are then dropped as repeats whenever they come.
  void keep_out(const PrunedEvents& events);
  // Puts all that is in the journal to rest. It may take a second.
  void repack_all();
  // Returns once all that was appended or pruned is synced to the disk. If it throws, any first part of that
  // may be there when the log is next opened.
  void commit();
  // Commits if a few megabytes are waiting, so that a long run of appends does not pile up in memory.
  void commit_if_large();
  // Commits, and gives the space of what was pruned back to the file system. It may take seconds.
  void reclaim_space();
  // Commits, and says that a copy is whole.
  void finish_copy();

  // For a service, which must not wait: commits, and moves on the work of other threads. That is repacking,
  // merging small files, and what the two calls below ask for. Call it at least once a second.
  void tend();
  // Has all that is now in the journal put to rest.
  void request_repack() { repack_before_ = journal_.end(); }
  // Has the space of what was pruned or repacked given back, after any repacking that was asked for.
  void request_reclaim();
  // Has the next reclaiming rewrite those sources' files, whether or not they are known to need it.
  void reclaim_also(std::span<const SourceId> sources) { compactor_->note_pruned(sources); }
  bool is_reclaiming() const { return compactor_->is_reclaiming(); }
  // Whether anything that was pruned still takes up space.
  bool holds_pruned() const { return compactor_->holds_pruned(); }

  // Both include what is not yet committed. A scan of the view must end before the writer's next call.
  const merkle::Frontier& tree() const { return tree_; }
  LogView view();

  const std::string& id() const { return id_; }
  const std::filesystem::path& directory() const { return directory_.path(); }

 private:
  struct SourceState {
    std::optional<SourceId> id;
    Seq last_seq = 0;
    std::string first_sender;
    bool was_warned_of = false;
  };

  SourceState& state_of(const BatchHeader& header);
  bool add_source(SourceState& source, const BatchHeader& header, const Receipt& receipt);
  void put_batch(SourceState& source, const PreparedBatch& batch, const Receipt& receipt);
  void put_placeholder(SourceState& source, const PrunedEvents& events, SeqRange seqs);
  void put_envelope(const Envelope& envelope, EnvelopeRow row);
  void close_block();
  void write_pending(bool sync);
  void keep_repacking();
  void start_repack();
  void finish_repack();

  WriterOptions options_;
  WriterDirectory directory_;
  std::string id_;
  std::unique_ptr<Database> database_;
  std::optional<Compactor> compactor_;
  Journal journal_;
  merkle::Frontier tree_;
  std::uint64_t committed_size_ = 0;
  bool failed_ = false;
  WallTime kept_out_until_ = WallTime::min();  // A repeat that was received before this is no surprise.

  // What has yet to be written to the database.
  BlockWriter open_block_{BlockPlace::journal};
  std::unique_ptr<rocksdb::WriteBatch> pending_;
  std::set<std::string> pending_matches_;  // Those that gain a source by it.

  std::future<std::unique_ptr<rocksdb::WriteBatch>> repacking_;  // Valid while one is under way.
  Position repacking_end_{};
  std::size_t new_sources_ = 0;  // Since the last repacking began.
  Position repack_before_{};     // As was last asked for.
  Position reclaim_after_{};     // Reclaiming waits until all before this is at rest.

  boost::unordered_flat_map<std::string, SourceState> sources_;  // A cache, by catalog key.
  BatchPreparer preparer_;
};

}  // namespace hindsight::storage

#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "storage/log/directory.hpp"
#include "storage/log/log_view.hpp"
#include "storage/log/payload.hpp"

namespace rocksdb {
class Env;
class WriteBatch;
}  // namespace rocksdb

namespace hindsight::storage {

struct WriterOptions {
  std::string id{};             // For a new log; random if empty.
  rocksdb::Env* env = nullptr;  // Lets a test put a failing disk underneath.
  // Hears of each envelope and its batch as it is appended. Neither is durable until the next commit().
  std::function<void(const Envelope&, std::string_view batch)> on_append{};
};

struct Appended {
  std::uint64_t new_events = 0;           // The rest were repeats.
  std::optional<std::string> conflict{};  // Why nothing of the batch was stored.
};

// The one writer of a log, which it creates if need be. One thread at a time may use it. Once append(),
// prune() or commit() has thrown it refuses more: open a new one, and send again what was not committed.
class LogWriter {
 public:
  // Throws if another writer has the log, if the directory holds something else, or if the log is damaged.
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
  // Removes those batches' events, and appends an envelope that says so. Positions must rise.
  void prune(std::span<const Position> positions, const Receipt& receipt);
  // Returns once all that was appended or pruned is synced to the disk. If it throws, any first part of that
  // may be there when the log is next opened.
  void commit();
  // Commits if a few megabytes are waiting, so that a long run of appends does not pile up in memory.
  void commit_if_large();
  // Commits, and gives the space of what was pruned back to the file system. It may take seconds.
  void reclaim_space();

  // Both include what is not yet committed.
  const merkle::Frontier& tree() const { return tree_; }
  LogView view();

  const std::string& id() const { return id_; }

 private:
  struct SourceState {
    std::optional<SourceId> id;
    Seq last_seq = 0;
  };

  SourceState& state_of(const BatchHeader& header);
  void put_batch(SourceState& source, const PreparedBatch& batch, const Receipt& receipt);
  void put_envelope(const Envelope& envelope, std::string_view batch);
  void write_pending(bool sync);

  WriterOptions options_;
  WriterDirectory directory_;
  std::string id_;
  std::unique_ptr<Database> database_;
  std::unique_ptr<rocksdb::WriteBatch> pending_;
  merkle::Frontier tree_;
  std::uint64_t committed_size_ = 0;
  bool failed_ = false;
  std::unordered_map<std::string, SourceState> sources_;  // A cache, by catalog key.
  std::optional<std::pair<SourceId, SourceId>> pruned_sources_;
  BatchChecker checker_;
};

}  // namespace hindsight::storage

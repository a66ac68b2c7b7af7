#pragma once

#include <memory>
#include <span>
#include <string>

#include "storage/log/run.hpp"

namespace rocksdb {
class Iterator;
}

namespace hindsight::storage {

class Database;
class Journal;

// One source's batches in seq order, pruned ones included, for a caller that needs their positions or
// payloads. To read events, use SourceScan. It must not outlive the log that it reads, or be used after that
// has changed.
class BatchScan {
 public:
  // Starts with the batch that holds `from`, or else the next one.
  BatchScan(const Database& database, const Journal& journal, SourceId source, Seq from);
  BatchScan(BatchScan&&) noexcept;
  BatchScan& operator=(BatchScan&&) noexcept;
  ~BatchScan();

  // Null at the end. The batch is valid until the next call.
  const StoredBatch* next();
  // Of the batch that next() gave, which must not be pruned. It is valid until the next call of either.
  Payload payload() { return run_->payload(index(), buffer_); }
  // That batch's run, and its place there.
  Run& run() { return *run_; }
  std::size_t index() const { return next_ - 1; }

 private:
  bool open_next_run();

  const Database* database_;
  std::unique_ptr<rocksdb::Iterator> at_rest_;
  std::string prefix_;
  std::span<const EnvelopeRow* const> journaled_;  // Those that are yet to come.
  Seq from_;
  std::unique_ptr<Run> run_ = std::make_unique<Run>();
  bool run_is_at_rest_ = false;  // It lies in the iterator, which must then move on before the next.
  std::size_t next_ = 0;
  std::string buffer_;
};

}  // namespace hindsight::storage

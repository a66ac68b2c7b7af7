#pragma once

#include <optional>

#include "storage/log/log_view.hpp"
#include "storage/payload/payload_reader.hpp"

namespace hindsight::storage {

// Reads one source's events in seq order, a batch at a time, however they are stored. Pruned batches are
// passed over. It belongs to one thread, must not outlive the log that it reads, and throws Damage.
class SourceScan {
 public:
  // Reads the events from seq `from` on. With `through`, it leaves out batches that came after that position.
  // Events' names go into `names`, which must outlive the scan.
  SourceScan(const LogView& log, SourceId source, Names& names, Seq from = 1,
             std::optional<Position> through = std::nullopt);

  struct Batch {
    SeqRange seqs{};
    Seq previous_seq = 0;  // As in BatchHeader.
  };

  // Moves to the next batch. Empty at the end.
  std::optional<Batch> next_batch();
  // That batch's next event. Null after its last, or before the first batch. Valid until the next call.
  const Event* next();
  // The last seq of the pruned batches passed so far, or 0. No event up to it is worth waiting for.
  Seq last_pruned() const { return last_pruned_; }

 private:
  Seq open(const StoredBatch& batch);
  template <class Read>
  auto blaming_the_log(Read read) const;

  BatchScan batches_;
  PayloadReader reader_;
  std::optional<Position> named_run_;  // Where the run starts whose names the reader has.
  Seq from_;
  std::optional<Position> through_;
  Position position_{};  // Of the batch that is open.
  Seq last_pruned_ = 0;
};

}  // namespace hindsight::storage

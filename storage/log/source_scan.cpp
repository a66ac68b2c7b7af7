#include "storage/log/source_scan.hpp"

#include "storage/bytes/damage.hpp"

namespace hindsight::storage {

SourceScan::SourceScan(const LogView& log, SourceId source, Names& names, Seq from,
                       std::optional<Position> through)
    : batches_(log.batches(source, from)), reader_(names), from_(from), through_(through) {}

// Every batch was checked before it was stored, so one that cannot be read has been damaged since.
template <class Read>
auto SourceScan::blaming_the_log(Read read) const {
  try {
    return read();
  } catch (const Error& error) {
    throw Damage("the log is damaged: the batch at position {} is malformed: {}", position_, error.what());
  }
}

std::optional<SourceScan::Batch> SourceScan::next_batch() {
  while (const StoredBatch* batch = batches_.next()) {
    if (through_ && batch->position > *through_) continue;
    if (batch->is_pruned) {
      last_pruned_ = batch->seqs.last;
      continue;
    }
    position_ = batch->position;
    return Batch{batch->seqs, blaming_the_log([&] { return open(*batch); })};
  }
  return std::nullopt;
}

Seq SourceScan::open(const StoredBatch& batch) {
  Run& run = batches_.run();
  const auto named_run = run.shares_names() ? std::optional(run.batches().front().position) : std::nullopt;
  const bool has_names = std::exchange(named_run_, named_run) == named_run;
  if (!run.shares_names()) return reader_.open(batches_.payload());
  if (!has_names) reader_.use_names(run.names());
  return reader_.open(run.parts(batches_.index()), batch.seqs);
}

const Event* SourceScan::next() {
  return blaming_the_log([this] {
    const Event* event = reader_.next();
    while (event != nullptr && event->seq < from_) event = reader_.next();
    return event;
  });
}

}  // namespace hindsight::storage

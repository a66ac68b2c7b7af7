#include "storage/log/batch_scan.hpp"

#include "storage/log/database.hpp"
#include "storage/log/journal.hpp"
#include "storage/log/layout.hpp"

namespace hindsight::storage {

BatchScan::BatchScan(const Database& database, const Journal& journal, SourceId source, Seq from)
    : database_(&database),
      at_rest_(database.iterate(Table::batches)),
      prefix_(layout::batch_prefix(source)),
      journaled_(journal.rows_of(source)),
      from_(from) {
  const std::string key = layout::batch_key(source, from);
  if (from > 1) at_rest_->SeekForPrev(key);
  if (from <= 1 || !database.valid(*at_rest_) || !at_rest_->key().starts_with(prefix_)) at_rest_->Seek(key);
  journaled_ = {
      std::ranges::lower_bound(journaled_, from, {}, [](const EnvelopeRow* row) { return row->seqs.last; }),
      journaled_.end()};
}
BatchScan::BatchScan(BatchScan&&) noexcept = default;
BatchScan& BatchScan::operator=(BatchScan&&) noexcept = default;
BatchScan::~BatchScan() = default;

const StoredBatch* BatchScan::next() {
  while (next_ < run_->batches().size() || open_next_run()) {
    const StoredBatch& batch = run_->batches()[next_++];
    if (batch.seqs.last >= from_) return &batch;
  }
  return nullptr;
}

// A late batch in the journal may fill a gap between two runs at rest.
bool BatchScan::open_next_run() {
  if (std::exchange(run_is_at_rest_, false)) at_rest_->Next();
  if (database_->valid(*at_rest_) && at_rest_->key().starts_with(prefix_)) {
    const Seq first_seq = layout::read_first_seq(at_rest_->key().ToStringView());
    run_is_at_rest_ = journaled_.empty() || first_seq < journaled_.front()->seqs.first;
    if (run_is_at_rest_) run_->open(first_seq, at_rest_->value().ToStringView());
  }
  if (!run_is_at_rest_) {
    if (journaled_.empty()) return false;
    run_->open(*journaled_.front());
    journaled_ = journaled_.subspan(1);
  }
  next_ = 0;
  return true;
}

}  // namespace hindsight::storage

#include "storage/log/source_scan.hpp"

#include "storage/log/damage.hpp"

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

const BatchHeader* SourceScan::next_batch() {
  while (const StoredBatch* batch = batches_.next()) {
    if (through_ && batch->position > *through_) continue;
    if (batch->is_pruned) {
      last_pruned_ = batch->last_seq;
      continue;
    }
    position_ = batch->position;
    const std::string_view bytes = batches_.bytes();
    return blaming_the_log([&] {
      const BatchHeader& header = reader_.open(bytes);
      if (header.first_seq != batch->first_seq || header.last_seq != batch->last_seq)
        throw Error("it was moved");
      return &header;
    });
  }
  return nullptr;
}

const Event* SourceScan::next() {
  return blaming_the_log([this] {
    const Event* event = reader_.next();
    while (event != nullptr && event->seq < from_) event = reader_.next();
    return event;
  });
}

}  // namespace hindsight::storage

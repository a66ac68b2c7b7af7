#include "storage/payload/prepared_batch.hpp"

#include "storage/payload/batch_restorer.hpp"

namespace hindsight::storage {

PreparedBatch BatchPreparer::prepare(std::string sent, std::optional<Form> form) {
  constexpr std::size_t kNamesKept = 4096;
  if (names_.size() > kNamesKept) names_ = Names();
  PreparedBatch batch{.sent = std::move(sent)};
  batch.header = reader_.open(batch.sent);
  packer_.start(batch.header);
  while (const Event* event = reader_.next_as_sent()) {
    if (form != Form::as_sent) packer_.add(*event);
    batch.ends_source = std::holds_alternative<event::SourceStopped>(event->body);
  }
  if (form != Form::as_sent && !reader_.met_later_schema()) {
    batch.packed = packer_.finish();
    if (!form && !stays_within_limits(batch)) batch.packed = std::string();
  }
  batch.hash = sha256({batch.payload().bytes});
  return batch;
}

// Another encoder may share text and lists between events, which ours spells out.
bool BatchPreparer::stays_within_limits(const PreparedBatch& batch) const {
  // The margin is for a later version of FlatBuffers, which may pad a little more.
  constexpr std::size_t kMostBytes = limits::kMaxBatchBytes / 10 * 9;
  constexpr std::size_t kMostBytesAnEvent = 256;  // Besides its names, text and lists.
  constexpr std::size_t kMostBytesAName = 12;     // Besides its letters.
  const BatchHeader& header = batch.header;
  const std::size_t at_worst =
      header.events() * kMostBytesAnEvent + packer_.names() * kMostBytesAName + 2 * reader_.unfolded_bytes();
  if (at_worst <= kMostBytes) return true;
  return batch.packed.size() <= kMostBytes &&
         BatchRestorer().restore(header.match, header.source, batch.payload()).size() <= kMostBytes;
}

}  // namespace hindsight::storage

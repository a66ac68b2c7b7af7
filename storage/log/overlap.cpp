#include "storage/log/overlap.hpp"

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/batch/batch_encoder.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::storage {
namespace {

Overlap compare_events(BatchScan& scan, const StoredBatch* stored, const PreparedBatch& batch) {
  const BatchHeader& header = batch.header;
  Overlap overlap;
  Names names;
  BatchReader offered(names);
  BatchReader held(names);
  BatchEncoder encoder(
      [&overlap](SealedBatch sealed) { overlap.remainder.push_back(std::move(sealed.bytes)); });
  encoder.start(header.match, header.source, header.previous_seq);
  offered.open(batch.bytes);
  bool held_is_open = false;
  while (const Event* event = offered.next()) {
    if (stored != nullptr && stored->last_seq < event->seq) {
      stored = scan.next();
      held_is_open = false;
    }
    if (stored == nullptr || event->seq < stored->first_seq) {
      encoder.add(*event);
      continue;
    }
    encoder.start(header.match, header.source, event->seq);
    if (stored->is_pruned) continue;
    if (!std::exchange(held_is_open, true)) held.open(scan.bytes());
    const Event* twin = held.next();
    while (twin != nullptr && twin->seq < event->seq) twin = held.next();
    if (twin == nullptr || !same_event(*event, *twin)) {
      return {.conflict =
                  fmt::format("event #{} of source {} in match {} differs from the one already stored",
                              event->seq, in_quotes(header.source), in_quotes(header.match))};
    }
  }
  encoder.seal();
  if (!overlap.remainder.empty() && offered.met_newer_type()) {
    return {.conflict =
                "it overlaps a stored batch, and has an event type too new for this build to split it"};
  }
  return overlap;
}

}  // namespace

Overlap find_overlap(const LogView& log, SourceId source, const PreparedBatch& batch) {
  BatchScan scan = log.batches(source, batch.header.first_seq);
  const StoredBatch* stored = scan.next();
  if (stored == nullptr || stored->first_seq > batch.header.last_seq) return {.is_disjoint = true};
  const bool resent = stored->first_seq == batch.header.first_seq &&
                      log.envelope(stored->position).payload_hash == batch.hash;
  return resent ? Overlap{} : compare_events(scan, stored, batch);
}

}  // namespace hindsight::storage

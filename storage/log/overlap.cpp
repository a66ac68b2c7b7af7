#include "storage/log/overlap.hpp"

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/batch/batch_encoder.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "storage/payload/batch_restorer.hpp"
#include "storage/payload/payload_reader.hpp"

namespace hindsight::storage {
namespace {

Overlap compare_events(BatchScan& scan, const StoredBatch* stored, const PreparedBatch& batch) {
  const BatchHeader& header = batch.header;
  Overlap overlap;
  Names names;
  BatchReader offered(names);
  PayloadReader held(names);
  EventUpgrader upgrader(names);
  BatchEncoder encoder(
      [&overlap](SealedBatch sealed) { overlap.remainder.push_back(std::move(sealed.bytes)); });
  encoder.start(header.match, header.source, header.previous_seq);
  const std::string bytes = BatchRestorer().restore(header.match, header.source, batch.payload());
  offered.open(bytes);
  bool held_is_open = false;
  while (const Event* event = offered.next_as_sent()) {
    if (stored != nullptr && stored->seqs.last < event->seq) {
      stored = scan.next();
      held_is_open = false;
    }
    if (stored == nullptr || event->seq < stored->seqs.first) {
      encoder.add(*event);
      continue;
    }
    encoder.start(header.match, header.source, event->seq);
    overlap.is_unproven = overlap.is_unproven || stored->is_pruned;
    if (stored->is_pruned) continue;
    if (!std::exchange(held_is_open, true)) held.open(scan.payload());
    const Event* twin = held.next();
    while (twin != nullptr && twin->seq < event->seq) twin = held.next();
    Event upgraded = *event;
    upgrader.upgrade(upgraded);
    if (twin == nullptr || !same_event(upgraded, *twin)) {
      return {.conflict =
                  fmt::format("event #{} of source {} in match {} differs from the one already stored",
                              event->seq, in_quotes(header.source), in_quotes(header.match))};
    }
  }
  encoder.seal();
  if (!overlap.remainder.empty() && offered.met_later_schema()) {
    return {.conflict =
                "it overlaps a stored batch, and has a type or field too new for this build to split it"};
  }
  return overlap;
}

}  // namespace

Overlap find_overlap(const LogView& log, SourceId source, const PreparedBatch& batch) {
  BatchScan scan = log.batches(source, batch.header.first_seq);
  const StoredBatch* stored = scan.next();
  if (stored == nullptr || stored->seqs.first > batch.header.last_seq) return {.is_disjoint = true};
  const bool resent = stored->is_pruned
                          ? scan.run().form() == Form::packed && stored->seqs == batch.payload().seqs &&
                                scan.run().pruned_hash(scan.index()) == batch.hash
                          : scan.payload() == batch.payload();
  return resent ? Overlap{} : compare_events(scan, stored, batch);
}

}  // namespace hindsight::storage

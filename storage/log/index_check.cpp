#include "storage/log/index_check.hpp"

#include "storage/log/damage.hpp"
#include "storage/log/database.hpp"
#include "storage/log/layout.hpp"

namespace hindsight::storage {

void IndexCheck::account_for(const Envelope& envelope) {
  ++batches_;
  if (log_.find_source(envelope.match, envelope.source) == layout::source_starting_at(envelope.position))
    ++sources_;
}

void IndexCheck::finish() const {
  std::uint64_t sources = 0;
  std::uint64_t batches = 0;
  for (const std::string& match : log_.matches()) {
    for (const StoredSource& source : log_.sources(match)) {
      ++sources;
      Seq last_seq = 0;
      BatchScan scan = log_.batches(source.id);
      while (const StoredBatch* batch = scan.next()) {
        if (batch->first_seq <= last_seq)
          throw Damage("the batch at position {} repeats stored events", batch->position);
        last_seq = batch->last_seq;
      }
    }
  }
  const Database& database = log_.database();
  const auto all = database.iterate(Table::batches);
  for (all->SeekToFirst(); database.valid(*all); all->Next()) ++batches;
  if (sources != sources_)
    throw Damage("the catalog lists {} sources, and the envelopes start {}", sources, sources_);
  if (batches != batches_)
    throw Damage("the log holds {} batches, and has envelopes for {}", batches, batches_);
}

}  // namespace hindsight::storage

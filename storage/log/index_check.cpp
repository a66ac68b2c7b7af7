#include "storage/log/index_check.hpp"

#include "storage/bytes/damage.hpp"
#include "storage/log/database.hpp"
#include "storage/log/layout.hpp"

namespace hindsight::storage {

void IndexCheck::account_for(const EnvelopeRow& row) {
  const std::optional<SourceId> source = log_.find_source(row.match, row.source);
  if (!source || row.source_id.value_or(*source) != source)
    throw Damage("the batch at position {} was removed from its source", row.position);
  if (row.journaled.empty()) ++batches_at_rest_;
  if (source == layout::source_starting_at(row.position)) ++sources_;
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
        if (batch->seqs.first <= last_seq)
          throw Damage("the batch at position {} repeats stored events", batch->position);
        last_seq = batch->seqs.last;
      }
    }
  }
  const Database& database = log_.database();
  const auto all = database.iterate(Table::batches);
  Run run;
  for (all->SeekToFirst(); database.valid(*all); all->Next()) {
    run.open(layout::read_first_seq(all->key().ToStringView()), all->value().ToStringView());
    batches += run.batches().size();
  }
  if (sources != sources_)
    throw Damage("the catalog lists {} sources, and the envelopes start {}", sources, sources_);
  if (batches != batches_at_rest_)
    throw Damage("the log holds {} batches, and has envelopes for {}", batches, batches_at_rest_);
}

}  // namespace hindsight::storage

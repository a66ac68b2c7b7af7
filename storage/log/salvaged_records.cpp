#include "storage/log/salvaged_records.hpp"

#include <set>
#include <unordered_map>
#include <utility>

#include "storage/bytes/damage.hpp"
#include "storage/log/layout.hpp"
#include "storage/log/run.hpp"
#include "storage/log/scavenge.hpp"
#include "storage/payload/batch_restorer.hpp"
#include "storage/tree/merkle.hpp"

namespace hindsight::storage {

// Puts each position's envelope and batch together, in order of position.
class SalvagedRecords::Joiner {
 public:
  // Either row may be null. That of the batch has only its names, its seqs and its bytes.
  SalvagedRecord join(Position position, const EnvelopeRow* row, const EnvelopeRow* batch, Form form) {
    SalvagedRecord record{position};
    const Hash hash = batch != nullptr ? sha256({batch->journaled}) : Hash{};
    if (row != nullptr) {
      record.envelope = row->envelope(hash);
      Envelope& envelope = *record.envelope;
      const bool is_whole = complete(envelope, *row);
      if (!is_whole && batch != nullptr) {
        envelope.match = batch->match;
        envelope.source = batch->source;
      }
      const bool agrees = row->form() == Form::packed
                              ? leaf_check_of(merkle::leaf_hash(encode_envelope(envelope))) == row->leaf_check
                              : envelope.payload_hash == hash;
      if (!agrees && is_whole) return record;
      if (!agrees) record.envelope.reset();
    }
    if (batch != nullptr) record.batch = restored(*batch, form);
    return record;
  }

 private:
  // Fills in what the row left to its source's first. False if that one is lost.
  bool complete(Envelope& envelope, const EnvelopeRow& row) {
    if (!row.is_batch()) return true;
    if (!row.match.empty()) {
      const SourceId starting_here = layout::source_starting_at(row.position);
      // Format 1 does not say which row is a source's first.
      if (row.source_id == starting_here || named_.emplace(envelope.match, envelope.source).second)
        first_envelopes_.emplace(starting_here, envelope);
      return true;
    }
    const auto first = first_envelopes_.find(row.source_id.value_or(SourceId{}));
    if (first == first_envelopes_.end()) return false;
    envelope.match = first->second.match;
    envelope.source = first->second.source;
    if (row.has_first_sender) envelope.receipt.sender = first->second.receipt.sender;
    return true;
  }

  std::optional<std::string> restored(const EnvelopeRow& batch, Form form) try {
    return restorer_.restore(batch.match, batch.source, {form, batch.seqs, batch.journaled});
  } catch (const Damage&) {
    return std::nullopt;
  }

  std::unordered_map<SourceId, Envelope> first_envelopes_;
  std::set<std::pair<std::string, std::string>> named_;
  BatchRestorer restorer_;
};

SalvagedRecords::SalvagedRecords(const std::filesystem::path& directory) {
  std::uint64_t misshapen = 0;
  damage_ = scavenge(directory, [&](Table table, std::string_view key, std::string_view value) {
    if (table == Table::journal && key == layout::kJournalAnchor) return;
    try {
      if (table == Table::batches) return add_run(layout::read_first_seq(key), value);
      add_block(*layout::read_block(table == Table::journal ? BlockPlace::journal : BlockPlace::at_rest, key,
                                    value));
    } catch (const Damage&) {
      ++misshapen;
    }
  });
  if (misshapen != 0) damage_.push_back(fmt::format("{} entries are of no known shape", misshapen));
}

void SalvagedRecords::add_block(const EnvelopeBlock& block) {
  for (const EnvelopeRow& row : block.rows()) {
    Found& found = found_[row.position];
    found.is_pruned = found.is_pruned || row.is_placeholder;
    const bool is_journaled = !row.journaled.empty();
    // A row from the journal has more than its copy at rest.
    if (is_journaled || found.envelope.size == 0) found.envelope = keep(row);
    if (!is_journaled) continue;
    found.batch = found.envelope;
    found.form = row.form();
  }
}

void SalvagedRecords::add_run(Seq first_seq, std::string_view value) {
  Run run;
  run.open(first_seq, value);
  std::string buffer;
  for (std::size_t index = 0; index < run.batches().size(); ++index) {
    const StoredBatch& batch = run.batches()[index];
    Found& found = found_[batch.position];
    found.is_pruned = found.is_pruned || batch.is_pruned;
    if (found.is_pruned || found.batch.size != 0) continue;
    found.batch = keep({.position = batch.position,
                        .match = run.match(),
                        .source = run.source(),
                        .seqs = batch.seqs,
                        .journaled = run.payload(index, buffer).bytes});
    found.form = run.form();
  }
}

SalvagedRecords::Extent SalvagedRecords::keep(const EnvelopeRow& row) {
  BlockWriter block(BlockPlace::journal);
  block.add(row);
  const std::string bytes = block.finish();
  file_.write(bytes);
  return {std::exchange(file_size_, file_size_ + bytes.size()), bytes.size()};
}

SharedBlock SalvagedRecords::read(Position position, Extent extent) const try {
  if (extent.size == 0) return nullptr;
  std::string bytes(extent.size, '\0');
  file_.read_at(extent.offset, bytes);
  return std::make_shared<const EnvelopeBlock>(BlockPlace::journal, position, std::move(bytes));
} catch (const Damage&) {
  return nullptr;
}

void SalvagedRecords::for_each(const std::function<void(SalvagedRecord)>& take) const {
  Joiner joiner;
  for (const auto& [position, found] : found_) {
    const SharedBlock envelope = read(position, found.envelope);
    const SharedBlock batch = found.is_pruned ? nullptr : read(position, found.batch);
    SalvagedRecord record = joiner.join(position, envelope ? &envelope->row(position) : nullptr,
                                        batch ? &batch->row(position) : nullptr, found.form);
    record.is_pruned = found.is_pruned;
    take(std::move(record));
  }
}

}  // namespace hindsight::storage

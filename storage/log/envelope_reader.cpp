#include "storage/log/envelope_reader.hpp"

#include "storage/bytes/damage.hpp"
#include "storage/log/database.hpp"
#include "storage/log/layout.hpp"

namespace hindsight::storage {
namespace {

// Null if no batch of the run starts there.
const StoredBatch* batch_starting_at(const Run& run, Seq seq) {
  const auto found = std::ranges::lower_bound(run.batches(), seq, {},
                                              [](const StoredBatch& batch) { return batch.seqs.first; });
  return found != run.batches().end() && found->seqs.first == seq ? &*found : nullptr;
}

template <class Read>
auto blaming(Position position, Read read) try {
  return read();
} catch (const Damage& damage) {
  throw Damage("the batch at position {} is malformed: {}", position, damage.what());
}

}  // namespace

const SharedBlock& EnvelopeReader::block(Position position) {
  if (!block_ || !block_->holds(position)) block_ = log_.block_at(position);
  return block_;
}

const EnvelopeRow& EnvelopeReader::row(Position position) {
  const EnvelopeRow& stored = block(position)->row(position);
  if (!stored.source_id || !stored.match.empty()) return stored;
  const FirstRow& first = first_row_of(*stored.source_id, position);
  row_ = stored;
  row_.match = first.match;
  row_.source = first.source;
  if (row_.has_first_sender) row_.sender = first.sender;
  return row_;
}

const EnvelopeReader::FirstRow& EnvelopeReader::first_row_of(SourceId source, Position asker) {
  if (const FirstRow* known = first_rows_.find(source)) return *known;
  const Position position = layout::first_position_of(source);
  const SharedBlock block = position < asker && !block_->holds(position) ? log_.block_at(position) : block_;
  if (position >= asker || block->row(position).match.empty())
    throw Damage("position {} was edited: it is of no known source", asker);
  const EnvelopeRow& first = block->row(position);
  return first_rows_.add(
      source, {std::string(first.match), std::string(first.source), std::string(first.sender)},
      2 * sizeof(FirstRow) + first.match.size() + first.source.size() + first.sender.size());
}

StoredRecord EnvelopeReader::record(Position position) {
  const EnvelopeRow& stored = row(position);
  if (!stored.is_batch()) return {std::string(stored.leaf), merkle::leaf_hash(stored.leaf)};
  const auto [payload, hash] = find_batch(stored);
  StoredRecord record{.leaf = std::string(stored.leaf), .payload = payload};
  if (stored.form() == Form::packed) record.leaf = encode_envelope(stored.envelope(hash.value_or(Hash{})));
  record.leaf_hash = merkle::leaf_hash(record.leaf);
  if (stored.form() == Form::packed && leaf_check_of(record.leaf_hash) != stored.leaf_check)
    throw Damage("position {} was edited: its envelope and batch do not have the hash that was kept",
                 position);
  if (stored.form() == Form::as_sent && hash && hash != stored.envelope().payload_hash)
    throw Damage("the batch at position {} was edited: it does not have its envelope's hash", position);
  return record;
}

EnvelopeReader::FoundBatch EnvelopeReader::find_batch(const EnvelopeRow& row) {
  if (!row.journaled.empty() && row.is_placeholder) return {};
  if (!row.journaled.empty()) return {row.journaled_payload(), sha256({row.journaled})};
  Run& run = run_for(row);
  const StoredBatch* batch = batch_starting_at(run, row.seqs.first);
  if (batch == nullptr) throw Damage("the batch at position {} was removed", row.position);
  if (batch->position != row.position || batch->seqs != row.seqs || run.form() != row.form() ||
      (run.form() == Form::packed && (run.match() != row.match || run.source() != row.source))) {
    throw Damage("the batch at position {} was edited: its header disagrees with its envelope", row.position);
  }
  const auto index = static_cast<std::size_t>(batch - run.batches().data());
  if (run.is_pruned())
    return {.hash = run.form() == Form::packed ? std::optional(run.pruned_hash(index)) : std::nullopt};
  const Payload payload = blaming(row.position, [&] { return run.payload(index, buffer_); });
  return {payload, sha256({payload.bytes})};
}

Run& EnvelopeReader::run_for(const EnvelopeRow& row) {
  const std::optional<SourceId> source =
      row.source_id ? row.source_id : log_.find_source(row.match, row.source);
  if (!source) throw Damage("the batch at position {} was removed", row.position);
  if (auto* known = runs_.find_at_or_before({*source, row.seqs.first});
      known != nullptr && (*known)->source == source &&
      (*known)->run.batches().back().seqs.last >= row.seqs.first) {
    return (*known)->run;
  }
  const Database& database = log_.database();
  const auto stored = database.iterate(Table::batches);
  stored->SeekForPrev(layout::batch_key(*source, row.seqs.first));
  if (!database.valid(*stored) || !stored->key().starts_with(layout::batch_prefix(*source)))
    throw Damage("the batch at position {} was removed", row.position);
  const Seq first_seq = layout::read_first_seq(stored->key().ToStringView());
  auto loaded = std::make_unique<LoadedRun>();
  loaded->source = *source;
  loaded->value = stored->value().ToString();
  loaded->run.open(first_seq, loaded->value);
  if (loaded->run.shares_names()) blaming(row.position, [&] { return loaded->run.names(); });
  const std::size_t weight = loaded->value.size() + loaded->run.footprint();
  return runs_.add({*source, first_seq}, std::move(loaded), weight)->run;
}

Hash EnvelopeReader::node(unsigned level, std::uint64_t index) {
  const Position last_leaf{((index + 1) << level) - 1};
  for (const TreeNode& stored : block(last_leaf)->nodes_ending_at(last_leaf)) {
    if (stored.level == level) return stored.hash;
  }
  if (level == 0) return record(last_leaf).leaf_hash;
  const Hash left = node(level - 1, 2 * index);
  return merkle::parent_hash(left, node(level - 1, 2 * index + 1));
}

}  // namespace hindsight::storage

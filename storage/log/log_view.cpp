#include "storage/log/log_view.hpp"

#include <algorithm>

#include "schemas/events/limits.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/log/database.hpp"
#include "storage/log/envelope_reader.hpp"
#include "storage/log/layout.hpp"

namespace hindsight::storage {

Mark LogView::mark_at(Position end) const {
  return end == Position{} ? Mark() : block_at(end - 1)->row(end - 1).mark();
}

Mark LogView::mark_after(SourceId source, Seq seq) const {
  BatchScan scan = batches(source, seq);
  const StoredBatch* batch = scan.next();
  return batch != nullptr ? mark_at(batch->position + 1) : Mark();
}

std::vector<std::string> LogView::matches() const {
  std::vector<std::string> names;
  const auto catalog = database_->iterate(Table::catalog);
  for (catalog->SeekToFirst(); database_->valid(*catalog); catalog->Next()) {
    const std::string_view match = layout::read_catalog_key(catalog->key().ToStringView()).match;
    if (names.empty() || names.back() != match) names.emplace_back(match);
  }
  std::ranges::sort(names);
  return names;
}

std::vector<StoredSource> LogView::sources(std::string_view match) const {
  std::vector<StoredSource> found;
  for (const auto catalog = database_->iterate_match(match); database_->valid(*catalog); catalog->Next()) {
    found.push_back({std::string(layout::read_catalog_key(catalog->key().ToStringView()).source),
                     layout::read_catalog_value(catalog->value().ToStringView())});
  }
  return found;
}

std::vector<StoredSource> LogView::sources_through(std::string_view match, Position last) const {
  std::vector<StoredSource> found = sources(match);
  std::erase_if(found,
                [last](const StoredSource& source) { return layout::first_position_of(source.id) > last; });
  return found;
}

std::optional<std::string> LogView::match_after(const std::optional<std::string>& match) const {
  const auto catalog = database_->iterate(Table::catalog);
  // No source's name holds this byte.
  match ? catalog->Seek(layout::catalog_key({*match, "\xFF"})) : catalog->SeekToFirst();
  if (!database_->valid(*catalog)) return std::nullopt;
  return std::string(layout::read_catalog_key(catalog->key().ToStringView()).match);
}

Position LogView::first_position(SourceId source) { return layout::first_position_of(source); }

bool LogView::has_match(std::string_view match) const {
  return database_->valid(*database_->iterate_match(match));
}

std::optional<SourceId> LogView::find_source(std::string_view match, std::string_view source) const {
  const auto value = database_->get(Table::catalog, layout::catalog_key({match, source}));
  return value ? std::optional(layout::read_catalog_value(*value)) : std::nullopt;
}

Seq LogView::last_seq(SourceId source) const {
  const auto batches = database_->iterate(Table::batches);
  batches->SeekForPrev(layout::batch_key(source, limits::kMaxSeq));
  const std::span journaled = journal_->rows_of(source);
  Seq last = journaled.empty() ? 0 : journaled.back()->seqs.last;
  if (database_->valid(*batches) && batches->key().starts_with(layout::batch_prefix(source))) {
    last = std::max(last, layout::read_first_seq(batches->key().ToStringView()) +
                              layout::read_batch_value(batches->value().ToStringView()).events - 1);
  }
  if (last == 0)
    throw Damage("the source first stored at position {} has no batches", layout::first_position_of(source));
  return last;
}

LogView::LastPosition LogView::last_position(SourceId source) const {
  if (const std::span journaled = journal_->rows_of(source); !journaled.empty())
    return {std::ranges::max(journaled, {}, &EnvelopeRow::position)->position, true};
  const auto batches = database_->iterate(Table::batches, true);
  batches->SeekForPrev(layout::batch_key(source, limits::kMaxSeq));
  if (!database_->valid(*batches) || !batches->key().starts_with(layout::batch_prefix(source)))
    throw Damage("the source first stored at position {} has no batches", layout::first_position_of(source));
  Run run;
  run.open(layout::read_first_seq(batches->key().ToStringView()), batches->value().ToStringView());
  return {std::ranges::max(run.batches(), {}, &StoredBatch::position).position,
          run.batches().front().seqs.first == 1};
}

bool LogView::has_events(SourceId source) const {
  BatchScan scan = batches(source);
  const StoredBatch* batch = scan.next();
  while (batch != nullptr && batch->is_pruned) batch = scan.next();
  return batch != nullptr;
}

std::vector<std::string> LogView::pruned_sources(std::string_view match) const {
  std::vector<std::pair<std::string, WallTime>> gone;
  std::vector<std::string> names;
  std::optional<Position> oldest_left;
  for (StoredSource& source : sources(match)) {
    WallTime pruned_at = WallTime::min();
    Seq last_pruned = 0;
    BatchScan scan = batches(source.id);
    const StoredBatch* batch = scan.next();
    for (; batch != nullptr && batch->is_pruned; batch = scan.next()) {
      pruned_at = std::max(pruned_at, scan.run().pruned_at().value_or(pruned_at));
      last_pruned = batch->seqs.last;
    }
    if (batch == nullptr) {
      gone.emplace_back(std::move(source.name), pruned_at);
      continue;
    }
    oldest_left = std::min(batch->position, oldest_left.value_or(batch->position));
    if (last_pruned != 0 && batch->seqs.first == last_pruned + 1) names.push_back(std::move(source.name));
  }
  if (gone.empty() || !oldest_left) return names;
  const WallTime began = block_at(*oldest_left)->row(*oldest_left).received;
  for (auto& [name, pruned_at] : gone) {
    if (pruned_at > began) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

std::vector<SeqRange> LogView::readable_ranges(SourceId source) const {
  std::vector<SeqRange> ranges;
  BatchScan scan = batches(source);
  while (const StoredBatch* batch = scan.next()) {
    if (batch->is_pruned) continue;
    if (ranges.empty() || ranges.back().last + 1 != batch->seqs.first) ranges.push_back({batch->seqs.first});
    ranges.back().last = batch->seqs.last;
  }
  return ranges;
}

Receipt LogView::first_receipt(SourceId source) const {
  const Position position = layout::first_position_of(source);
  const SharedBlock block = block_at(position);
  return {std::string(block->row(position).sender), block->row(position).received};
}

std::string LogView::match_of(SourceId source) const {
  const Position position = layout::first_position_of(source);
  return std::string(block_at(position)->row(position).match);
}

SharedBlock LogView::block_at(Position position) const {
  SharedBlock block = block_holding(journal_->blocks(), position);
  if (position < journal_->first()) {
    const auto stored = database_->iterate(Table::envelopes);
    stored->SeekForPrev(layout::key_after(position));
    if (database_->valid(*stored))
      block = layout::read_block(BlockPlace::at_rest, stored->key().ToStringView(),
                                 stored->value().ToStringView());
  }
  if (!block || !block->holds(position)) throw Damage("the envelope at position {} was removed", position);
  return block;
}

merkle::NodeLookup LogView::tree() const {
  return [reader = std::make_shared<EnvelopeReader>(*this)](unsigned level, std::uint64_t index) {
    return reader->node(level, index);
  };
}

void LogView::check_complete(std::uint64_t durable_size) const {
  if (size() < durable_size) {
    refuse_damaged_log(database_->directory(),
                       fmt::format("it ends at position {}, and once reached {}", size(), durable_size));
  }
  database_->check_complete();
}

}  // namespace hindsight::storage

#include "storage/log/journal.hpp"

#include <cassert>

#include "storage/bytes/damage.hpp"
#include "storage/log/database.hpp"
#include "storage/log/layout.hpp"

namespace hindsight::storage {

void Journal::catch_up(const Database& database) {
  const Position at_rest = database.envelopes_at_rest().end;
  if (at_rest < first_) refuse_damaged_log(database.directory(), "it has lost envelopes that it had");
  forget_before(at_rest);
  if (!database.has(Table::journal)) return;
  const auto stored = database.iterate(Table::journal);
  for (stored->Seek(layout::position_key(end())); database.valid(*stored); stored->Next()) {
    SharedBlock block =
        layout::read_block(BlockPlace::journal, stored->key().ToStringView(), stored->value().ToStringView());
    if (block->first() != end())
      refuse_damaged_log(database.directory(), fmt::format("the envelope at position {} was removed", end()));
    add(std::move(block));
  }
}

void Journal::add(SharedBlock block) {
  assert(block->first() == end());
  const auto first_seq = [](const EnvelopeRow* row) { return row->seqs.first; };
  for (const EnvelopeRow& row : block->rows()) {
    if (!row.source_id) continue;
    std::vector<const EnvelopeRow*>& rows = rows_[*row.source_id];
    const bool is_late = !rows.empty() && rows.back()->seqs.first > row.seqs.first;
    rows.insert(is_late ? std::ranges::upper_bound(rows, row.seqs.first, {}, first_seq) : rows.end(), &row);
  }
  bytes_ += block->bytes().size();
  blocks_.push_back(std::move(block));
}

void Journal::forget_before(Position end) {
  if (end == first_) return;
  std::deque<SharedBlock> blocks = std::move(blocks_);
  *this = {};
  first_ = end;
  for (SharedBlock& block : blocks) {
    if (block->first() == this->end()) add(std::move(block));
  }
}

std::vector<SourceId> Journal::source_ids() const {
  std::vector<SourceId> ids;
  ids.reserve(rows_.size());
  for (const auto& [id, rows] : rows_) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

std::span<const EnvelopeRow* const> Journal::rows_of(SourceId source) const {
  const auto found = rows_.find(source);
  return found != rows_.end() ? found->second : std::span<const EnvelopeRow* const>();
}

}  // namespace hindsight::storage

#include "storage/log/log_view.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>

#include "schemas/events/limits.hpp"
#include "storage/log/damage.hpp"
#include "storage/log/database.hpp"
#include "storage/log/layout.hpp"
#include "storage/log/payload.hpp"

namespace hindsight::storage {
namespace {

StoredBatch batch_at(const rocksdb::Iterator& iterator) {
  const Seq first_seq = layout::read_first_seq(iterator.key().ToStringView());
  const layout::BatchValue value = layout::read_batch_value(iterator.value().ToStringView());
  return {value.position, first_seq, first_seq + value.events - 1, value.payload.size(),
          value.codec == Codec::pruned};
}

}  // namespace

BatchScan::BatchScan(const Database& database, SourceId source, Seq from)
    : database_(&database),
      iterator_(database.iterate(Table::batches)),
      prefix_(layout::batch_prefix(source)),
      from_(from) {
  const std::string key = layout::batch_key(source, from);
  if (from > 1) iterator_->SeekForPrev(key);
  if (from <= 1 || !database.valid(*iterator_) || !iterator_->key().starts_with(prefix_))
    iterator_->Seek(key);
}
BatchScan::BatchScan(BatchScan&&) noexcept = default;
BatchScan& BatchScan::operator=(BatchScan&&) noexcept = default;
BatchScan::~BatchScan() = default;

const StoredBatch* BatchScan::next() {
  do {
    if (std::exchange(started_, true) && iterator_->Valid()) iterator_->Next();
    if (!database_->valid(*iterator_) || !iterator_->key().starts_with(prefix_)) return nullptr;
    batch_ = batch_at(*iterator_);
  } while (batch_.last_seq < from_);
  return &batch_;
}

std::string_view BatchScan::bytes() {
  assert(started_ && iterator_->Valid() && !batch_.is_pruned);
  return batch_bytes(layout::read_batch_value(iterator_->value().ToStringView()), buffer_);
}

EnvelopeScan::EnvelopeScan(const Database& database, Position from)
    : database_(&database), iterator_(database.iterate(Table::envelopes)), next_(from) {
  iterator_->Seek(layout::envelope_key(from));
}
EnvelopeScan::EnvelopeScan(EnvelopeScan&&) noexcept = default;
EnvelopeScan& EnvelopeScan::operator=(EnvelopeScan&&) noexcept = default;
EnvelopeScan::~EnvelopeScan() = default;

const Envelope* EnvelopeScan::next() {
  if (std::exchange(started_, true) && iterator_->Valid()) iterator_->Next();
  if (!database_->valid(*iterator_)) return nullptr;
  if (iterator_->key() != layout::envelope_key(next_))
    throw Damage("the envelope at position {} was removed", next_);
  const layout::EnvelopeValue stored = layout::read_envelope_value(next_, iterator_->value().ToStringView());
  nodes_ = stored.nodes;
  leaf_ = stored.leaf;
  envelope_ = decode_envelope(leaf_);
  if (envelope_.position != next_) {
    throw Damage("position {} holds the envelope of position {}", next_, envelope_.position);
  }
  ++next_;
  return &envelope_;
}

bool EnvelopeScan::stores_nodes(std::span<const Hash> nodes) const {
  return layout::envelope_value(nodes, {}) == nodes_;
}

std::uint64_t LogView::size() const { return database_->log_size(); }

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
  const std::string prefix = layout::catalog_key({match, {}});
  const auto catalog = database_->iterate(Table::catalog);
  for (catalog->Seek(prefix); database_->valid(*catalog) && catalog->key().starts_with(prefix);
       catalog->Next()) {
    found.push_back({catalog->key().ToString().substr(prefix.size()),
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

std::optional<SourceId> LogView::find_source(std::string_view match, std::string_view source) const {
  const auto value = database_->get(Table::catalog, layout::catalog_key({match, source}));
  return value ? std::optional(layout::read_catalog_value(*value)) : std::nullopt;
}

Seq LogView::last_seq(SourceId source) const {
  const auto batches = database_->iterate(Table::batches);
  batches->SeekForPrev(layout::batch_key(source, limits::kMaxSeq));
  const std::string prefix = layout::batch_prefix(source);
  if (!database_->valid(*batches) || !batches->key().starts_with(prefix)) {
    throw Damage("the source first stored at position {} has no batches", layout::first_position_of(source));
  }
  return batch_at(*batches).last_seq;
}

bool LogView::has_events(SourceId source) const {
  BatchScan scan = batches(source);
  const StoredBatch* batch = scan.next();
  while (batch != nullptr && batch->is_pruned) batch = scan.next();
  return batch != nullptr;
}

std::vector<SeqRange> LogView::readable_ranges(SourceId source) const {
  std::vector<SeqRange> ranges;
  BatchScan scan = batches(source);
  while (const StoredBatch* batch = scan.next()) {
    if (batch->is_pruned) continue;
    if (ranges.empty() || ranges.back().last + 1 != batch->first_seq) ranges.push_back({batch->first_seq});
    ranges.back().last = batch->last_seq;
  }
  return ranges;
}

WallTime LogView::first_received(SourceId source) const {
  return envelope(layout::first_position_of(source)).receipt.time;
}

std::string LogView::envelope_value(Position position) const {
  std::optional<std::string> value = database_->get(Table::envelopes, layout::envelope_key(position));
  if (!value) throw Damage("the envelope at position {} was removed", position);
  return std::move(*value);
}

std::string LogView::leaf(Position position) const {
  return std::string(layout::read_envelope_value(position, envelope_value(position)).leaf);
}

std::optional<std::string> LogView::payload(const Envelope& envelope) const {
  const std::optional<SourceId> source = find_source(envelope.match, envelope.source);
  const auto stored =
      source ? database_->get(Table::batches, layout::batch_key(*source, envelope.first_seq)) : std::nullopt;
  if (!stored) throw Damage("the batch at position {} was removed", envelope.position);
  const layout::BatchValue value = layout::read_batch_value(*stored);
  if (value.position != envelope.position || value.events != envelope.events()) {
    throw Damage("the batch at position {} was edited: its header disagrees with its envelope",
                 envelope.position);
  }
  if (value.codec == Codec::pruned) return std::nullopt;
  std::string buffer;
  const std::string_view bytes = batch_bytes(value, buffer);
  if (sha256({bytes}) != envelope.payload_hash) {
    throw Damage("the batch at position {} was edited: it does not have its envelope's hash",
                 envelope.position);
  }
  return value.codec == Codec::raw ? std::string(bytes) : std::move(buffer);
}

merkle::NodeLookup LogView::tree() const {
  return [*this](unsigned level, std::uint64_t index) {
    const Position last_leaf{((index + 1) << level) - 1};
    const std::string value = envelope_value(last_leaf);
    Hash hash{};
    std::memcpy(hash.data(), layout::read_envelope_value(last_leaf, value).nodes.data() + level * sizeof hash,
                sizeof hash);
    return hash;
  };
}

}  // namespace hindsight::storage

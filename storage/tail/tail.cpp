#include "storage/tail/tail.hpp"

#include <cassert>

namespace hindsight::storage {
namespace {

std::size_t footprint(const LogRecord& record) {
  return sizeof record + record.envelope.match.size() + record.envelope.source.size() +
         (record.batch ? record.batch->size() : 0);
}

}  // namespace

void Tail::append(const Envelope& envelope, std::string_view batch) {
  assert(pending_.empty() || pending_.back()->envelope.position + 1 == envelope.position);
  pending_.push_back(std::make_shared<const LogRecord>(
      LogRecord{envelope, envelope.is_batch() ? std::optional(std::string(batch)) : std::nullopt}));
}

bool Tail::mark_durable(std::uint64_t size) {
  const std::scoped_lock lock(mutex_);
  assert(size >= size_);
  const std::uint64_t before = size_;
  for (auto& record : pending_) {
    const Envelope& envelope = record->envelope;
    const bool survived = envelope.position < Position{size};
    if (!survived || !envelope.is_batch()) ++generation_;
    if (!survived || envelope.position != Position{size_}) continue;
    // A pruning may have removed any batch that is in memory.
    if (!envelope.is_batch()) forget_all();
    bytes_ += footprint(*record);
    records_.push_back(std::move(record));
    ++size_;
  }
  pending_.clear();
  // The log holds envelopes that were never appended here, as when it has just been opened.
  if (size_ != size) forget_all();
  size_ = size;
  while (bytes_ > most_bytes_) forget_oldest();
  assert(records_.empty() || (records_.front()->envelope.position == Position{size_} - records_.size() &&
                              records_.back()->envelope.position == Position{size_} - 1));
  return size != before;
}

void Tail::forget_oldest() {
  assert(!records_.empty() && bytes_ >= footprint(*records_.front()));
  bytes_ -= footprint(*records_.front());
  records_.pop_front();
}

void Tail::forget_all() {
  records_.clear();
  bytes_ = 0;
}

std::uint64_t Tail::size() const {
  const std::scoped_lock lock(mutex_);
  return size_;
}

std::shared_ptr<const LogRecord> Tail::find(Position position) const {
  const std::scoped_lock lock(mutex_);
  const Position first = Position{size_} - records_.size();
  return position >= first && position < Position{size_} ? records_[position - first] : nullptr;
}

std::uint64_t Tail::generation() const {
  const std::scoped_lock lock(mutex_);
  return generation_;
}

}  // namespace hindsight::storage

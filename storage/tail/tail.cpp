#include "storage/tail/tail.hpp"

namespace hindsight::storage {
namespace {

std::size_t footprint(const LogRecord& record) {
  return sizeof record + record.envelope.match.size() + record.envelope.source.size() +
         (record.batch ? record.batch->size() : 0);
}

}  // namespace

void Tail::append(const Envelope& envelope, std::string_view batch) {
  pending_.push_back(std::make_shared<const LogRecord>(
      LogRecord{envelope, envelope.is_batch() ? std::optional(std::string(batch)) : std::nullopt}));
}

bool Tail::mark_durable(std::uint64_t size) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t before = size_;
  for (auto& record : pending_) {
    const bool survived = record->envelope.position < size;
    if (!survived || !record->envelope.is_batch()) ++generation_;
    if (!survived || record->envelope.position != size_) continue;
    while (!record->envelope.is_batch() && !records_.empty()) forget_oldest();
    bytes_ += footprint(*record);
    records_.push_back(std::move(record));
    ++size_;
  }
  pending_.clear();
  while (!records_.empty() && (size_ != size || bytes_ > most_bytes_)) forget_oldest();
  size_ = size;
  return size != before;
}

void Tail::forget_oldest() {
  bytes_ -= footprint(*records_.front());
  records_.pop_front();
}

std::uint64_t Tail::size() const {
  const std::scoped_lock lock(mutex_);
  return size_;
}

std::shared_ptr<const LogRecord> Tail::find(Position position) const {
  const std::scoped_lock lock(mutex_);
  const Position first = size_ - records_.size();
  return position >= first && position < size_ ? records_[position - first] : nullptr;
}

std::uint64_t Tail::generation() const {
  const std::scoped_lock lock(mutex_);
  return generation_;
}

}  // namespace hindsight::storage

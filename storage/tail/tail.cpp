#include "storage/tail/tail.hpp"

namespace hindsight::storage {
namespace {

std::size_t footprint(const TailEntry& entry) {
  return sizeof entry + entry.envelope.match.size() + entry.envelope.source.size() +
         (entry.batch ? entry.batch->size() : 0);
}

}  // namespace

void Tail::append(const Envelope& envelope, std::string_view batch) {
  pending_.push_back(std::make_shared<const TailEntry>(
      TailEntry{envelope, envelope.is_batch() ? std::optional(std::string(batch)) : std::nullopt}));
}

bool Tail::mark_durable(std::uint64_t size) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t before = size_;
  for (auto& entry : pending_) {
    const bool survived = entry->envelope.position < size;
    if (!survived || !entry->envelope.is_batch()) ++generation_;
    if (!survived || entry->envelope.position != size_) continue;
    while (!entry->envelope.is_batch() && !entries_.empty()) forget_oldest();
    bytes_ += footprint(*entry);
    entries_.push_back(std::move(entry));
    ++size_;
  }
  pending_.clear();
  while (!entries_.empty() && (size_ != size || bytes_ > most_bytes_)) forget_oldest();
  size_ = size;
  return size != before;
}

void Tail::forget_oldest() {
  bytes_ -= footprint(*entries_.front());
  entries_.pop_front();
}

std::uint64_t Tail::size() const {
  const std::scoped_lock lock(mutex_);
  return size_;
}

std::shared_ptr<const TailEntry> Tail::find(Position position) const {
  const std::scoped_lock lock(mutex_);
  const Position first = size_ - entries_.size();
  return position >= first && position < size_ ? entries_[position - first] : nullptr;
}

std::uint64_t Tail::generation() const {
  const std::scoped_lock lock(mutex_);
  return generation_;
}

}  // namespace hindsight::storage

#include "storage/tail/tail.hpp"

#include <cassert>

namespace hindsight::storage {

void Tail::append(SharedBlock block) {
  assert(pending_.empty() || pending_.back()->end() == block->first());
  pending_.push_back(std::move(block));
}

bool Tail::mark_durable(std::uint64_t size) {
  const std::scoped_lock lock(mutex_);
  assert(size >= size_);
  const std::uint64_t before = size_;
  for (SharedBlock& block : pending_) {
    const bool survived = block->end() <= Position{size};
    if (!survived) ++generation_;
    if (survived) forget_pruned_by(*block);
    if (!survived || block->first() != Position{size_}) continue;
    bytes_ += block->footprint();
    size_ = to_number(block->end());
    blocks_.push_back(std::move(block));
  }
  pending_.clear();
  // The log holds envelopes that were never appended here, as when it has just been opened.
  if (size_ != size) forget_all();
  size_ = size;
  while (bytes_ > most_bytes_) forget_oldest();
  assert(blocks_.empty() || blocks_.back()->end() == Position{size_});
  return size != before;
}

// No batch that a pruning removes is in the block that records it, though a placeholder may be.
void Tail::forget_pruned_by(const EnvelopeBlock& block) {
  for (const EnvelopeRow& row : block.rows()) {
    if (row.is_batch()) continue;
    ++prunings_;
    const Position last_pruned = row.envelope().pruned.back().last;
    while (!blocks_.empty() && blocks_.front()->first() <= last_pruned) forget_oldest();
  }
}

void Tail::forget_oldest() {
  assert(!blocks_.empty() && bytes_ >= blocks_.front()->footprint());
  bytes_ -= blocks_.front()->footprint();
  blocks_.pop_front();
}

void Tail::forget_all() {
  blocks_.clear();
  bytes_ = 0;
}

std::uint64_t Tail::size() const {
  const std::scoped_lock lock(mutex_);
  return size_;
}

SharedBlock Tail::find(Position position) const {
  const std::scoped_lock lock(mutex_);
  return block_holding(blocks_, position);
}

std::uint64_t Tail::generation() const {
  const std::scoped_lock lock(mutex_);
  return generation_;
}

std::uint64_t Tail::prunings() const {
  const std::scoped_lock lock(mutex_);
  return prunings_;
}

}  // namespace hindsight::storage

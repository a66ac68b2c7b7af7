#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "schemas/trace_writer.hpp"

namespace hindsight::replay {

// Merges parts of one source, each in order of seq, and gives a repeated event once.
template <class Cursor>
class SeqMerge {
 public:
  explicit SeqMerge(std::vector<std::unique_ptr<Cursor>> parts) : parts_(std::move(parts)) {
    for (const auto& part : parts_) advance(part.get());
  }

  // Null at the end. For two different events with one seq it calls on_conflict(seq, cursor, cursor), which
  // throws.
  template <class OnConflict>
  const Event* next(OnConflict on_conflict) {
    if (given_ != nullptr) advance(std::exchange(given_, nullptr));
    if (heads_.empty()) return nullptr;
    const Head first = pop();
    while (!heads_.empty() && heads_.front().event->seq == first.event->seq) {
      const Head twin = pop();
      if (!same_event(*first.event, *twin.event)) on_conflict(first.event->seq, *first.part, *twin.part);
      advance(twin.part);
    }
    given_ = first.part;
    return first.event;
  }

 private:
  struct Head {
    const Event* event;
    Cursor* part;
  };

  static bool is_later(const Head& left, const Head& right) { return left.event->seq > right.event->seq; }

  void advance(Cursor* part) {
    const Event* event = part->next();
    if (event == nullptr) return;
    heads_.push_back({event, part});
    std::push_heap(heads_.begin(), heads_.end(), is_later);
  }

  Head pop() {
    std::pop_heap(heads_.begin(), heads_.end(), is_later);
    const Head head = heads_.back();
    heads_.pop_back();
    return head;
  }

  std::vector<std::unique_ptr<Cursor>> parts_;
  std::vector<Head> heads_;
  Cursor* given_ = nullptr;
};

}  // namespace hindsight::replay

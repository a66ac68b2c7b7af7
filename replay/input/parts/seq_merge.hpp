#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <hindsight/events.hpp>

namespace hindsight::replay {

// Merges parts of one source, each in order of seq, and gives a repeated event once.
template <class Cursor>
class SeqMerge {
 public:
  explicit SeqMerge(std::vector<std::unique_ptr<Cursor>> parts) : parts_(std::move(parts)) {
    for (std::size_t part = 0; part < parts_.size(); ++part) advance(part);
  }

  // Null at the end. Of two events with one seq it gives the earlier part's, once check_repeat(cursor, event,
  // later cursor, its event) has not thrown.
  template <class CheckRepeat>
  const Event* next(CheckRepeat check_repeat) {
    if (given_) advance(*std::exchange(given_, std::nullopt));
    if (heads_.empty()) return nullptr;
    const Head first = pop();
    while (!heads_.empty() && heads_.front().event->seq == first.event->seq) {
      const Head twin = pop();
      check_repeat(*parts_[first.part], *first.event, *parts_[twin.part], *twin.event);
      advance(twin.part);
    }
    given_ = first.part;
    return first.event;
  }

 private:
  struct Head {
    const Event* event;
    std::size_t part;
  };

  static bool is_later(const Head& left, const Head& right) {
    return std::pair(left.event->seq, left.part) > std::pair(right.event->seq, right.part);
  }

  void advance(std::size_t part) {
    const Event* event = parts_[part]->next();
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
  std::optional<std::size_t> given_;
};

}  // namespace hindsight::replay

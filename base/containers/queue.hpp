#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace hindsight {

// First in, first out. Unlike std::deque, it stops allocating once it has reached its working size.
template <class Item>
class Queue {
 public:
  bool empty() const { return head_ == items_.size(); }
  std::size_t size() const { return items_.size() - head_; }
  Item& operator[](std::size_t place) { return items_[head_ + place]; }
  Item& front() { return items_[head_]; }
  auto begin() { return items_.begin() + static_cast<std::ptrdiff_t>(head_); }
  auto begin() const { return items_.begin() + static_cast<std::ptrdiff_t>(head_); }
  auto end() { return items_.end(); }
  auto end() const { return items_.end(); }

  void push(Item item) { items_.push_back(std::move(item)); }

  void pop() {
    if (++head_ * 2 < items_.size()) return;
    items_.erase(items_.begin(), begin());
    head_ = 0;
  }

 private:
  std::vector<Item> items_;
  std::size_t head_ = 0;
};

}  // namespace hindsight

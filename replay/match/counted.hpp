#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

// Containers whose memory counts against a match's budget. Whatever can grow with a match must be one.
namespace hindsight::replay {

// What this thread has allocated through them, less what it has freed. Only a change in it means anything.
inline constinit thread_local std::int64_t counted_bytes = 0;

template <class Item>
struct CountingAllocator {
  using value_type = Item;

  CountingAllocator() = default;
  template <class Other>
  CountingAllocator(const CountingAllocator<Other>& /*other*/) {}

  Item* allocate(std::size_t count) {
    Item* items = std::allocator<Item>().allocate(count);
    counted_bytes += bytes_for(count);
    return items;
  }

  void deallocate(Item* items, std::size_t count) {
    counted_bytes -= bytes_for(count);
    std::allocator<Item>().deallocate(items, count);
  }

  friend bool operator==(CountingAllocator, CountingAllocator) { return true; }

 private:
  static std::int64_t bytes_for(std::size_t count) {
    return static_cast<std::int64_t>(count * sizeof(Item));  // NOLINT(bugprone-sizeof-expression)
  }
};

template <class Item>
using CountedVector = std::vector<Item, CountingAllocator<Item>>;

template <class Item>
struct CountedDelete {
  void operator()(Item* item) const {
    counted_bytes -= static_cast<std::int64_t>(sizeof(Item));
    delete item;
  }
};

template <class Item>
using CountedPointer = std::unique_ptr<Item, CountedDelete<Item>>;

template <class Item, class... Arguments>
CountedPointer<Item> make_counted(Arguments&&... arguments) {
  CountedPointer<Item> item(new Item(std::forward<Arguments>(arguments)...));
  counted_bytes += static_cast<std::int64_t>(sizeof(Item));
  return item;
}

}  // namespace hindsight::replay

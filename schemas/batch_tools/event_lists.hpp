#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <vector>

#include <hindsight/events.hpp>

#include "schemas/events/limits.hpp"

namespace hindsight {

// Room for the lists of the one event that a reader has open. It is used again for the next.
class EventLists {
 public:
  void clear() { used_ = 0; }

  // A list of `size` items, valid until clear(). A longer one than any event may have is cut to one item past
  // the limit, which is enough for EventCheck to refuse it.
  template <class Item>
  std::span<Item> add(std::size_t size) {
    std::vector<Item>& list = std::get<Pool<Item>>(pools_).at(used_++);
    list.resize(std::min(size, limits::kMaxListItems + 1));
    return list;
  }

 private:
  // An event has at most this many lists.
  template <class Item>
  using Pool = std::array<std::vector<Item>, 4>;

  std::tuple<Pool<Name>, Pool<Modifier>, Pool<AttributeValue>, Pool<Label>> pools_;
  std::size_t used_ = 0;
};

}  // namespace hindsight

#include "schemas/events/event_store.hpp"

#include <algorithm>

#include "schemas/events/flat_event.hpp"

namespace hindsight {

Event EventStore::keep(const Event& event) {
  constexpr std::size_t kLargestBlock = std::size_t{256} << 10U;
  const std::size_t size = flatten(event, free_);
  if (size > free_.size()) {
    const std::size_t grown = blocks_.empty() ? 0 : std::min(2 * blocks_.back().size(), kLargestBlock);
    free_ = blocks_.emplace_back(std::max(size, grown));
    flatten(event, free_);
  }
  Event copy;
  std::vector<Extra> extra;
  view_flat(free_.data(), copy, extra);
  if (!extra.empty()) copy.extra = extras_.emplace_back(std::move(extra));
  free_ = free_.subspan(size);
  return copy;
}

}  // namespace hindsight

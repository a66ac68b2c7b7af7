#pragma once

#include <boost/container/deque.hpp>

#include <algorithm>
#include <cassert>
#include <optional>

#include "replay/ticks/model/steps.hpp"

namespace hindsight::replay::ticks {

// The latest settled ticks of a track, in rising order.
class SettledWindow {
 public:
  // So many are never dropped. A track's own rules look back no further, so that what they find does not
  // depend on how far other sources have been read.
  static constexpr std::size_t kRecent = 64;

  const SettledTick& add(SettledTick settled) {
    assert(!has_passed(settled.tick()));
    if (!first_) first_ = settled.tick();
    bytes_ += bytes_of(settled);
    return ticks_.emplace_back(std::move(settled));
  }

  void drop_oldest() {
    assert(ticks_.size() > kRecent);
    bytes_ -= bytes_of(ticks_.front());
    dropped_through_ = ticks_.front().tick();
    ticks_.pop_front();
  }

  std::size_t size() const { return ticks_.size(); }
  // About how much text it holds.
  std::size_t bytes() const { return bytes_; }
  // These two need a window that is not empty.
  Tick oldest() const { return ticks_.front().tick(); }
  Tick newest() const { return ticks_.back().tick(); }

  // Whether it is too late for this tick to settle.
  bool has_passed(Tick tick) const { return !ticks_.empty() && tick <= newest(); }
  bool may_have_held(Tick tick) const { return first_ && *first_ <= tick && has_passed(tick); }
  bool may_have_dropped(Tick tick) const { return may_have_held(tick) && tick <= dropped_through_; }

  // How many of its ticks are above that one.
  std::size_t count_after(Tick tick) const {
    if (ticks_.empty() || tick >= newest()) return 0;
    // Ticks mostly follow one another, and then a subtraction finds the place.
    const Tick behind = newest() - tick;
    if (behind < size() && ticks_[size() - 1 - behind].tick() == tick) return behind;
    return static_cast<std::size_t>(ticks_.end() -
                                    std::ranges::upper_bound(ticks_, tick, {}, &SettledTick::tick));
  }

  const SettledTick* find(Tick tick) const { return find_among(size(), tick); }
  const SettledTick* find_recent(Tick tick) const { return find_among(std::min(size(), kRecent), tick); }

 private:
  static std::size_t bytes_of(const SettledTick& settled) {
    const Step& step = settled.steps.latest;
    return (step.input.json().size() + step.after.json().size()) * (1 + settled.steps.earlier.size());
  }

  const SettledTick* find_among(std::size_t latest, Tick tick) const {
    const std::size_t after = count_after(tick);
    if (after >= latest) return nullptr;
    const SettledTick& found = ticks_[size() - 1 - after];
    return found.tick() == tick ? &found : nullptr;
  }

  // Unlike the standard one, this allocates nothing while it is empty.
  boost::container::deque<SettledTick, CountingAllocator<SettledTick>,
                          boost::container::deque_options_t<boost::container::block_size<8>>>
      ticks_;
  std::size_t bytes_ = 0;
  std::optional<Tick> first_;
  std::optional<Tick> dropped_through_;
};

}  // namespace hindsight::replay::ticks

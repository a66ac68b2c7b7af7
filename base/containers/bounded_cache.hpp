#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <utility>

namespace hindsight {

// A sorted map that forgets its oldest values once all together weigh too much. It keeps the newest whatever
// that weighs. A pointer to a value is valid until the next add() or clear().
template <class Key, class Value>
class BoundedCache {
 public:
  explicit BoundedCache(std::size_t most_weight) : most_weight_(most_weight) {}

  // Null if it is not there.
  Value* find(const Key& key) {
    const auto found = values_.find(key);
    return found != values_.end() ? &found->second : nullptr;
  }

  // The value with the highest key that is not above this one, or null.
  Value* find_at_or_before(const Key& key) {
    const auto after = values_.upper_bound(key);
    return after != values_.begin() ? &std::prev(after)->second : nullptr;
  }

  // Replaces any value with that key.
  Value& add(const Key& key, Value value, std::size_t weight) {
    for (weight_ += weight; weight_ > most_weight_ && !added_.empty(); added_.pop_front()) {
      values_.erase(added_.front().first);
      weight_ -= added_.front().second;
    }
    added_.emplace_back(key, weight);
    return values_.insert_or_assign(key, std::move(value)).first->second;
  }

  void clear() { *this = BoundedCache(most_weight_); }

 private:
  std::size_t most_weight_;
  std::size_t weight_ = 0;
  std::map<Key, Value> values_;
  std::deque<std::pair<Key, std::size_t>> added_;  // With their weights, oldest first.
};

}  // namespace hindsight

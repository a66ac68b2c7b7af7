#pragma once

#include "base/containers/queue.hpp"
#include "replay/keys/model/issue.hpp"

namespace hindsight::replay {

// Predictions and activations that went with their actor or their world. A game may still tear them down
// afterwards, and that is neither a second rollback nor a second end. It remembers only the latest.
class Departed {
 public:
  static NameTuple prediction(Handle handle) { return {.number = static_cast<std::int64_t>(handle)}; }
  // A key of 0 stands for any, since an end may leave its key out.
  static NameTuple activation(Name actor, Name ability, Key key = 0) { return {actor, ability, {}, key}; }

  void add(const NameTuple& what) {
    if (order_.size() == kRemembered) {
      forget(order_.front());
      order_.pop();
    }
    order_.push(what);
    ++counts_[what];
  }

  bool contains(const NameTuple& what) const { return !counts_.empty() && counts_.contains(what); }

  // Returns whether it was there, and takes one away.
  bool take(const NameTuple& what) {
    if (!contains(what)) return false;
    if (--counts_[what] == 0) counts_.erase(what);
    return true;
  }

  void forget(const NameTuple& what) {
    if (!counts_.empty()) counts_.erase(what);
  }

 private:
  static constexpr std::size_t kRemembered = 16384;

  TupleMap<std::uint64_t> counts_;
  Queue<NameTuple> order_;
};

}  // namespace hindsight::replay

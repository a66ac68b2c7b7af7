#pragma once

#include <cstdint>
#include <map>

namespace hindsight::replay {

// Counts values exactly. Its memory follows how many of them differ.
template <class Value>
class Histogram {
 public:
  void add(Value value) {
    ++counts_[value];
    ++count_;
  }

  void add(const Histogram& other) {
    for (const auto& [value, count] : other.counts_) counts_[value] += count;
    count_ += other.count_;
  }

  // `part` must have been added.
  void remove(const Histogram& part) {
    for (const auto& [value, count] : part.counts_) counts_.at(value) -= count;
    count_ -= part.count_;
  }

  std::uint64_t count() const { return count_; }

  // The least value that `percent` of them are within. There must be some.
  Value percentile(unsigned percent) const {
    std::uint64_t within = 0;
    for (const auto& [value, count] : counts_) {
      within += count;
      if (within * 100 >= count_ * percent) return value;
    }
    return {};
  }

 private:
  std::map<Value, std::uint64_t> counts_;
  std::uint64_t count_ = 0;
};

}  // namespace hindsight::replay

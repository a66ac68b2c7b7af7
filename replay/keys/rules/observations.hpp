#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <utility>

#include <hindsight/events.hpp>

#include "replay/match/name_map.hpp"

namespace hindsight::replay::rules {

struct Observation {
  Name actor{};
  std::string label;
  std::uint64_t use = 0;
  std::uint64_t number = 0;  // Among its source's, from 1.
  Seq seq = 0;
  double time = 0;
  std::uint64_t world = 0;  // How many had ended before it.
  bool comparable = false;
  bool ahead = false;
  bool paired = false;
  Name differs_from{};  // A server that it was found to differ from.
  bool has_tags = false;
  SmallVector<AttributeValue, 4> attributes;
  SmallVector<Name, 4> tags;
};

// One source's latest labelled observations. Where a label is used again for an actor, its second use on one
// side pairs with its second on the other.
class Observations {
 public:
  static constexpr std::size_t kRemembered = 16384;
  using Entries = std::deque<Observation, CountingAllocator<Observation>>;

  Observation& add(const event::StateObserved& observed, Seq seq, double time) {
    if (entries_.size() == kRemembered) forget_oldest();
    Observation& entry = entries_.emplace_back();
    entry.actor = observed.actor;
    entry.label = observed.sync;
    entry.use = uses_[key_of(entry, 0)]++;
    comes_round_ = comes_round_ || (entry.use == 0 && forgotten_sample_.contains(key_of(entry, 0)));
    entry.number = ++added_;
    entry.seq = seq;
    entry.time = time;
    entry.ahead = observed.ahead;
    entry.attributes.assign(observed.attributes.begin(), observed.attributes.end());
    entry.has_tags = observed.tags.has_value();
    if (observed.tags) entry.tags.assign(observed.tags->begin(), observed.tags->end());
    make_set(entry.tags);
    by_use_[key_of(entry, entry.use)] = &entry;
    return entry;
  }

  Entries& remembered() { return entries_; }
  // The number of the newest that is no longer remembered, or 0.
  std::uint64_t forgotten() const { return added_ > kRemembered ? added_ - kRemembered : 0; }

  // Whether a forgotten label has been seen again, so that a label alone does not tell which use is meant.
  bool comes_round() const { return comes_round_; }

  // For a source that has ended: frees each observation for which `is_wanted` is false.
  void keep_only(bool (*is_wanted)(const Observation&)) {
    const TupleMap<std::uint64_t> all_uses = std::exchange(uses_, TupleMap<std::uint64_t>());
    by_use_ = TupleMap<Observation*>();
    forgotten_sample_ = TupleMap<bool>();
    for (Observation& each : std::exchange(entries_, Entries())) {
      if (!is_wanted(each)) continue;
      Observation& entry = entries_.emplace_back(std::move(each));
      uses_[key_of(entry, 0)] = all_uses.at(key_of(entry, 0));
      by_use_[key_of(entry, entry.use)] = &entry;
    }
  }

  // Whether the label has been used for that actor more than once, as far as is remembered.
  bool repeats(const Observation& like) const {
    const std::uint64_t* uses = find_in(uses_, key_of(like, 0));
    return uses != nullptr && *uses > 1;
  }

  Observation* counterpart_of(const Observation& other) {
    Observation* const* found = find_in(by_use_, key_of(other, other.use));
    return found != nullptr && (*found)->label == other.label ? *found : nullptr;
  }

 private:
  static NameTuple key_of(const Observation& entry, std::uint64_t use) {
    return {.first = entry.actor,
            .number = static_cast<std::int64_t>(std::hash<std::string>()(entry.label) + use)};
  }

  void forget_oldest() {
    // A counter that wraps comes back to the first labels. One in this many of the rest shows other returns.
    constexpr std::uint64_t kSampled = 1024;
    const Observation& oldest = entries_.front();
    if (oldest.number <= kSampled || oldest.number % kSampled == 0)
      forgotten_sample_[key_of(oldest, 0)] = true;
    by_use_.erase(key_of(oldest, oldest.use));
    if (uses_[key_of(oldest, 0)] == oldest.use + 1) uses_.erase(key_of(oldest, 0));
    entries_.pop_front();
  }

  Entries entries_;
  std::uint64_t added_ = 0;
  TupleMap<std::uint64_t> uses_;
  TupleMap<Observation*> by_use_;
  TupleMap<bool> forgotten_sample_;
  bool comes_round_ = false;
};

}  // namespace hindsight::replay::rules

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>

#include <hindsight/events.hpp>

#include "replay/match/name_map.hpp"

namespace hindsight::replay::rules {

struct Observation {
  Name actor{};
  std::string label;
  std::uint64_t use = 0;
  std::uint64_t number = 0;  // Among its source's, from 1.
  Seq seq = 0;
  std::uint64_t world = 0;  // How many had ended before it.
  bool comparable = false;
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

  Observation& add(const event::StateObserved& observed, Seq seq) {
    if (entries_.size() == kRemembered) forget_oldest();
    Observation& entry = entries_.emplace_back();
    entry.actor = observed.actor;
    entry.label = observed.sync;
    entry.use = uses_[key_of(entry, 0)]++;
    entry.number = ++added_;
    entry.seq = seq;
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
    const Observation& oldest = entries_.front();
    by_use_.erase(key_of(oldest, oldest.use));
    if (uses_[key_of(oldest, 0)] == oldest.use + 1) uses_.erase(key_of(oldest, 0));
    entries_.pop_front();
  }

  Entries entries_;
  std::uint64_t added_ = 0;
  TupleMap<std::uint64_t> uses_;
  TupleMap<Observation*> by_use_;
};

}  // namespace hindsight::replay::rules

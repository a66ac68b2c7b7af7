#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>

#include <hindsight/name.hpp>

#include "replay/match/counted.hpp"

namespace hindsight::replay {

// A few names and a number, as the key of a map.
struct NameTuple {
  Name first{};
  Name second{};
  Name third{};
  std::int64_t number = 0;

  friend bool operator==(const NameTuple&, const NameTuple&) = default;
};

struct NameTupleHash {
  std::size_t operator()(const NameTuple& tuple) const noexcept {
    const std::hash<Name> hash;
    return hash(tuple.first) * 0x9E3779B97F4A7C15U + hash(tuple.second) * 0xC2B2AE3D27D4EB4FU +
           hash(tuple.third) * 0x165667B19E3779F9U + static_cast<std::size_t>(tuple.number);
  }
};

struct ByAddress {
  bool operator()(Name a, Name b) const { return std::hash<Name>()(a) < std::hash<Name>()(b); }
};

template <class MapKey, class Value, class Hash = boost::hash<MapKey>>
using CountedMap = boost::unordered_flat_map<MapKey, Value, Hash, std::equal_to<MapKey>,
                                             CountingAllocator<std::pair<const MapKey, Value>>>;

// Names hash by address, so the order of these maps differs from run to run. Sort what comes out of them.
template <class Value>
using NameMap = CountedMap<Name, Value, std::hash<Name>>;
template <class Value>
using TupleMap = CountedMap<NameTuple, Value, NameTupleHash>;
// For the few large values that each of many actors has. A NameMap makes room for 29 as soon as it has one.
template <class Value>
using SmallNameMap = std::map<Name, Value, ByAddress, CountingAllocator<std::pair<const Name, Value>>>;

template <class Value, std::size_t kInline>
using SmallVector = boost::container::small_vector<Value, kInline, CountingAllocator<Value>>;

// The value under `key`, or null.
template <class Map, class MapKey>
auto* find_in(Map& map, const MapKey& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

// Sorts names and drops repeats, so that two sets can be compared.
template <class Vector>
void make_set(Vector& names) {
  std::sort(names.begin(), names.end(), [](Name a, Name b) { return a.id() < b.id(); });
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

// Drops dead entries whenever a container has doubled, which costs a constant for each insertion.
class Purge {
 public:
  bool is_due(const auto& map) const { return map.size() >= threshold_; }

  template <class Map, class IsDead>
  void when_due(Map& map, IsDead is_dead) {
    if (!is_due(map)) return;
    erase_if(map, is_dead);
    threshold_ = std::max(kFirstThreshold, map.size() * 2);
  }

 private:
  static constexpr std::size_t kFirstThreshold = 1024;
  std::size_t threshold_ = kFirstThreshold;
};

}  // namespace hindsight::replay

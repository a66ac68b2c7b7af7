#pragma once

#include <cstdint>

#include <hindsight/prediction/key.hpp>

namespace hindsight::prediction::detail {

constexpr std::uint16_t key_after(std::uint16_t number) {
  return static_cast<std::uint16_t>(number % kLastKey + 1);
}

// How many keys are issued after `from` to reach `to`, across the wrap.
constexpr int key_distance(std::uint16_t from, std::uint16_t to) {
  return to >= from ? to - from : to - from + kLastKey;
}

constexpr bool is_newer(std::uint16_t number, std::uint16_t than) {
  const int ahead = key_distance(than, number);
  return ahead > 0 && ahead <= kMaxKeysInFlight;
}

constexpr bool is_client_key(Key key) { return key.number != 0 && !key.server_initiated; }

// Whether two keys have the same number and were made by the same side.
constexpr bool same_key(Key left, Key right) {
  return left.number == right.number && left.server_initiated == right.server_initiated;
}

}  // namespace hindsight::prediction::detail

#pragma once

#include <cstdint>

#include <hindsight/name.hpp>

namespace hindsight::replay {

using Key = std::uint16_t;

// A key's number with the wraps counted in: key 1 is 1 on the first lap, and 32768 on the second.
using KeyIndex = std::int64_t;

inline constexpr KeyIndex kLap = 32767;
inline constexpr KeyIndex kHalfLap = 16383;

// One issue of a client's key, as one source counts it.
struct KeyId {
  Name client{};
  KeyIndex index = 0;

  explicit operator bool() const { return static_cast<bool>(client); }
  Key number() const { return static_cast<Key>(((index - 1) % kLap + kLap) % kLap + 1); }
  friend bool operator==(const KeyId&, const KeyId&) = default;
};

// Follows one client's counter round its laps.
class KeyClock {
 public:
  bool started() const { return number_ != 0; }
  KeyIndex first() const { return first_; }
  KeyIndex newest() const { return newest_; }

  // The index nearest to the newest that has this number.
  KeyIndex locate(Key key) const {
    if (!started()) return key;
    KeyIndex distance = KeyIndex{key} - number_;
    if (distance > kHalfLap) distance -= kLap;
    if (distance < -kHalfLap) distance += kLap;
    return newest_ + distance;
  }

  bool is_ahead(Key key) const { return !started() || locate(key) > newest_; }

  // Makes `key` the newest, even if that is a step back.
  KeyIndex set(Key key) {
    newest_ = locate(key);
    if (!started()) first_ = newest_;
    number_ = key;
    return newest_;
  }

  // Makes `key` the newest if it is ahead.
  KeyIndex advance(Key key) { return is_ahead(key) ? set(key) : locate(key); }

 private:
  KeyIndex first_ = 0;
  KeyIndex newest_ = 0;
  Key number_ = 0;
};

// What to add to a server's indexes to get the client's. The two may begin on either side of a wrap.
inline KeyIndex lap_offset(KeyIndex client_first, KeyIndex server_first) {
  const KeyIndex distance = client_first - server_first;
  if (distance > kHalfLap) return kLap;
  return distance < -kHalfLap ? -kLap : 0;
}

}  // namespace hindsight::replay

#pragma once

#include <cstdint>
#include <cstdlib>

#include <hindsight/name.hpp>

namespace hindsight::replay {

using Key = std::uint16_t;

// A key's number with the wraps counted in: key 1 is 1 on the first lap, and 32768 on the second.
using KeyIndex = std::int64_t;

inline constexpr KeyIndex kLap = 32767;
inline constexpr KeyIndex kHalfLap = 16383;

// A counter that starts again after the end of a world begins a new run, whose indexes lie far above all
// before.
inline constexpr KeyIndex kRunLength = kLap << 20;

inline std::int64_t run_of(KeyIndex index) { return (index + kRunLength / 2) / kRunLength; }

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
  std::int64_t restarts() const { return run_of(newest_); }
  bool may_restart() const { return may_restart_; }

  // A world has ended, so the next key may either go on counting or begin a new run.
  void allow_restart() { may_restart_ = started() && restarts() < kMostRestarts; }

  // The index nearest to the newest that has this number.
  KeyIndex locate(Key key) const {
    if (!started()) return key;
    KeyIndex distance = KeyIndex{key} - number_;
    if (distance > kHalfLap) distance -= kLap;
    if (distance < -kHalfLap) distance += kLap;
    return newest_ + distance;
  }

  bool is_ahead(Key key) const { return !started() || may_restart_ || locate(key) > newest_; }

  // Makes `key` the newest, even if that is a step back.
  KeyIndex set(Key key) {
    const bool begins_run = may_restart_ && goes_back(key);
    may_restart_ = false;
    newest_ = begins_run ? (restarts() + 1) * kRunLength + key : locate(key);
    if (!started()) first_ = newest_;
    number_ = key;
    return newest_;
  }

  // Makes `key` the newest if it is ahead.
  KeyIndex advance(Key key) { return is_ahead(key) ? set(key) : locate(key); }

  // For a snapshot.
  template <class Archive>
  void serialize(Archive& archive) {
    archive(first_, newest_, number_, may_restart_);
  }

 private:
  // This keeps an index within 64 bits.
  static constexpr std::int64_t kMostRestarts = 100'000'000;

  // A lower number is a wrap only if the counter was close to one.
  bool goes_back(Key key) const {
    constexpr KeyIndex kLongestStep = 1024;
    return key <= number_ && kLap - number_ + key > kLongestStep;
  }

  KeyIndex first_ = 0;
  KeyIndex newest_ = 0;
  Key number_ = 0;
  bool may_restart_ = false;
};

// A server's index as the client counts it. The two may begin their first run on either side of a wrap.
inline KeyIndex as_client_counts(KeyIndex index, KeyIndex client_first, KeyIndex server_first) {
  const KeyIndex distance = client_first - server_first;
  if (run_of(index) != 0 || std::abs(distance) <= kHalfLap) return index;
  return index + (distance > 0 ? kLap : -kLap);
}

}  // namespace hindsight::replay

#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>

#include "replay/input/unreal/engine_line.hpp"

namespace hindsight::replay::unreal {

// Finds out whether lines were collected twice, as from both standard output and the log's file. A game may
// also print one line twice, so a repeat counts as a copy only if most lines have one.
class Copies {
 public:
  // Returns whether the line is the second of a pair.
  bool take(const EngineLine& line) {
    ++lines_;
    const std::size_t hash = hash_of(line);
    // With no time of the engine's, only its place tells a copy from a later line with the same words.
    const auto end = line.stamp.engine_time || recent_.empty() ? recent_.end() : recent_.begin() + 1;
    const auto found = std::ranges::find(recent_.begin(), end, hash, &Seen::hash);
    if (found == end) {
      if (recent_.size() == kMostLinesApart) recent_.pop_back();
      recent_.push_front({hash, 1});
      return false;
    }
    ++found->times;
    if (found->times == 2) ++pairs_;
    if (found->times == 3) --pairs_;
    return found->times % 2 == 0;
  }

  // Whether three lines in four came exactly twice. One pair alone shows nothing.
  bool are_the_rule() const { return pairs_ > 1 && 2 * pairs_ >= lines_ - lines_ / 4; }

 private:
  static constexpr std::size_t kMostLinesApart = 128;

  struct Seen {
    std::size_t hash = 0;
    std::uint64_t times = 0;
  };

  static std::size_t hash_of(const EngineLine& line) {
    const LineTime time = line.stamp.engine_time.value_or(LineTime{});
    const auto ticks = static_cast<std::size_t>(time.value.count()) + time.timecode_frames;
    return std::hash<std::string_view>()(line.message) + ticks * kFramesShown + line.stamp.frame.value_or(0);
  }

  std::deque<Seen> recent_;  // The newest comes first.
  std::uint64_t lines_ = 0;
  std::uint64_t pairs_ = 0;
};

}  // namespace hindsight::replay::unreal

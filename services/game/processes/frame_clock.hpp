#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "services/game/play/game_server.hpp"

namespace hindsight::game {

// Paces a process at the game's frame rate.
class FrameClock {
 public:
  // Sleeps until the next frame is due, and returns the seconds since the clock was made. Frames that a busy
  // machine missed are not made up for.
  double next_frame() {
    std::this_thread::sleep_until(due_);
    const Clock::time_point now = Clock::now();
    due_ = std::max(due_ + kFrame, now);
    return std::chrono::duration<double>(now - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr auto kFrame =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(kFrameSeconds));

  Clock::time_point start_ = Clock::now();
  Clock::time_point due_ = start_;
};

}  // namespace hindsight::game

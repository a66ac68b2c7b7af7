#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace hindsight {

// Wakes one thread that has work. If that thread is busy, its next wait() returns at once.
class Wakeup {
 public:
  void notify() {
    {
      const std::scoped_lock lock(mutex_);
      notified_ = true;
    }
    changed_.notify_one();
  }

  void wait(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [this] { return notified_; });
    notified_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool notified_ = false;
};

}  // namespace hindsight

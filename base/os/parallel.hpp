#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace hindsight {

// Runs job(0) to job(count - 1), on the caller's thread and up to `threads` - 1 others. If any throw, it
// throws what the first of them did, as one thread would have.
inline void run_in_parallel(std::size_t count, std::size_t threads,
                            const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  const auto work = [&] {
    for (std::size_t place = next++; place < count; place = next++) {
      try {
        job(place);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (place < first_failed) failure = std::current_exception();
        first_failed = std::min(first_failed, place);
      }
    }
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min(threads, count)) others.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hindsight

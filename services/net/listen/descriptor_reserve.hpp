#pragma once

#include <chrono>
#include <cstdint>

namespace hindsight::net {

// Keeps the last of the process's file descriptors for the log. It belongs to one thread.
class DescriptorReserve {
 public:
  // Whether a connection that was just given this descriptor must be closed. It logs why, once a minute.
  bool refuses(int descriptor);

 private:
  std::uint64_t untold_ = 0;
  std::chrono::steady_clock::time_point tell_at_;
};

}  // namespace hindsight::net

#include "services/net/listen/descriptor_reserve.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>

namespace hindsight::net {

// The system gives out the lowest free descriptor, so a high one shows that all below it are in use.
bool DescriptorReserve::refuses(int descriptor) {
  constexpr rlim_t kMostKept = 1024;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t kept = std::min(limit.rlim_cur / 4, kMostKept);
  if (static_cast<rlim_t>(descriptor) < limit.rlim_cur - kept) return false;
  ++untold_;
  if (std::chrono::steady_clock::now() < tell_at_) return true;
  tell_at_ = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  spdlog::error(
      "refused {} connection{}: the limit on open files is {}, and the last {} are kept for the log; raise "
      "it with ulimit -n",
      untold_, untold_ == 1 ? "" : "s", limit.rlim_cur, kept);
  untold_ = 0;
  return true;
}

}  // namespace hindsight::net

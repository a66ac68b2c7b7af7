#pragma once

#include <sys/resource.h>
#include <unistd.h>

namespace hindsight {

// Makes the calling thread wait for the others whenever the processors are all busy.
inline void give_way() {
  constexpr int kNicer = 10;
  const auto thread = static_cast<id_t>(::gettid());
  ::setpriority(PRIO_PROCESS, thread, ::getpriority(PRIO_PROCESS, thread) + kNicer);
}

}  // namespace hindsight

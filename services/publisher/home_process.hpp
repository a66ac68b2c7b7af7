#pragma once

#ifndef _WIN32
#include <unistd.h>
#endif

namespace hindsight {

// Remembers which process made it. A forked child has a copy of every object but none of the threads, and a
// lock that one of those held is never let go there.
class HomeProcess {
 public:
  // False in a forked child. It calls the system.
  bool is_this_one() const { return id_ == current_id(); }

 private:
#ifdef _WIN32
  static long current_id() { return 0; }
#else
  static long current_id() { return ::getpid(); }
#endif

  long id_ = current_id();
};

}  // namespace hindsight

#pragma once

#include <atomic>
#include <thread>

#include "base/os/wakeup.hpp"
#include "services/subscriber/caller.hpp"

namespace hindsight::feed {

// Tells a recorder that a member of a group is alive, on a thread and a connection of its own, so that a
// member which takes long over a message keeps its matches.
class Membership {
 public:
  // `request` names the log, the group, the member and its lease.
  Membership(const std::string& endpoint, curve::ClientKeys keys, FeedRequest request);
  Membership(Membership&&) = delete;
  // Leaves the group, which takes up to two seconds if the recorder is away.
  ~Membership();

 private:
  void tell(Verb verb);

  Caller caller_;
  FeedRequest request_;
  std::atomic<bool> leaving_ = false;
  Wakeup wakeup_;
  std::thread thread_;
};

}  // namespace hindsight::feed

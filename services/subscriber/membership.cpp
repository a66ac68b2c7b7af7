#include "services/subscriber/membership.hpp"

#include "base/error/error.hpp"

namespace hindsight::feed {
namespace {

constexpr std::chrono::seconds kLongestTelling(1);

}  // namespace

Membership::Membership(const std::string& endpoint, curve::ClientKeys keys, FeedRequest request)
    : caller_(endpoint, std::move(keys), kLongestTelling, true),
      request_(std::move(request)),
      thread_([this] {
        while (!leaving_) {
          wakeup_.wait(request_.lease / 4);
          if (!leaving_) tell(Verb::keep_alive);
        }
      }) {}

Membership::~Membership() {
  leaving_ = true;
  wakeup_.notify();
  thread_.join();
  tell(Verb::leave);
}

// The subscriber's own requests meet the same trouble and report it. If this word is lost, the lease runs
// out.
void Membership::tell(Verb verb) try {
  request_.verb = verb;
  caller_.call_within(request_, kLongestTelling);
} catch (const Error&) {
  return;
}

}  // namespace hindsight::feed

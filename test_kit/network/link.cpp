#include "test_kit/network/link.hpp"

#include <algorithm>
#include <utility>

namespace hindsight::test_kit {

Link::Link(const Network& network, std::uint64_t seed)
    : network_(network), random_(seed), stalls_at_(time_to_next_stall()) {}

double Link::time_to_next_stall() {
  return network_.stall_every > 0 ? random_.between(0, 2 * network_.stall_every) : kNever;
}

void Link::send(double now, Datagram datagram) {
  if (datagram.reliable) {
    double arrives_at = now + delay();
    // The sender notices a loss a round trip later.
    while (random_.chance(network_.loss)) arrives_at += delay() + delay();
    last_reliable_at_ = std::max(last_reliable_at_, arrives_at);
    in_flight_.emplace(last_reliable_at_, std::move(datagram.bytes));
    return;
  }
  if (random_.chance(network_.loss)) return;
  if (random_.chance(network_.duplication)) in_flight_.emplace(now + delay(), datagram.bytes);
  in_flight_.emplace(now + delay(), std::move(datagram.bytes));
}

std::optional<std::string> Link::receive(double now) {
  if (now >= stalls_at_) {
    stalled_until_ = now + random_.between(0.1, 1.5);
    stalls_at_ = stalled_until_ + time_to_next_stall();
  }
  if (now < stalled_until_ || in_flight_.empty() || in_flight_.begin()->first > now) return std::nullopt;
  return std::move(in_flight_.extract(in_flight_.begin()).mapped());
}

void Link::cut() {
  in_flight_.clear();
  last_reliable_at_ = 0;
}

void Link::heal() {
  network_ = {.latency = 0, .jitter = 0, .loss = 0};
  stalls_at_ = kNever;
}

}  // namespace hindsight::test_kit

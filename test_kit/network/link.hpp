#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>

#include <hindsight/test_kit/network.hpp>
#include <hindsight/test_kit/random.hpp>

namespace hindsight::test_kit {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

// Bytes for the link, and which of its two channels they need.
struct Datagram {
  std::string bytes;
  bool reliable = true;
};

// One direction of a connection with two channels, as game transports have.
class Link {
 public:
  Link(const Network& network, std::uint64_t seed);

  void send(double now, Datagram datagram);
  // The next datagram that has arrived by now.
  std::optional<std::string> receive(double now);
  // Loses everything that is on its way.
  void cut();
  // What is sent from now on has no delay and no faults of its own.
  void heal();
  bool is_empty() const { return in_flight_.empty(); }

 private:
  double delay() { return network_.latency + random_.between(0, network_.jitter); }
  double time_to_next_stall();

  Network network_;
  Random random_;
  std::multimap<double, std::string> in_flight_;  // By time of arrival, then in the order sent.
  double last_reliable_at_ = 0;
  double stalls_at_;
  double stalled_until_ = 0;
};

}  // namespace hindsight::test_kit

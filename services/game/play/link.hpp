#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "services/game/play/game_message.hpp"
#include "services/game/rules/random.hpp"

namespace hindsight::game {

// How bad a network is. Times are in seconds, and 0 turns a fault off.
struct Network {
  double latency = 0.05;  // One way.
  double jitter = 0.01;   // Up to this much more. It is what reorders replicated state.
  double loss = 0.01;     // Below 1.
  double duplication = 0;
  // About this often, one direction delivers nothing for up to 1.5 s.
  double stall_every = 0;
  // About this often, a client is cut off for up to 1 s. Only the simulation does this.
  double disconnect_every = 0;

  friend bool operator==(const Network&, const Network&) = default;
};

inline constexpr Network kHostileNetwork{.latency = 0.08,
                                         .jitter = 0.12,
                                         .loss = 0.2,
                                         .duplication = 0.1,
                                         .stall_every = 6,
                                         .disconnect_every = 8};

// One direction of a connection with two channels, as game transports have. On the reliable one a loss costs
// a resend, and holds up what follows. On the other, datagrams are lost, repeated and reordered.
class Link {
 public:
  Link(const Network& network, std::uint64_t seed);

  void send(double now, Datagram datagram);
  // The next datagram that has arrived by now.
  std::optional<std::string> receive(double now);
  // Loses everything that is on its way.
  void cut();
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

}  // namespace hindsight::game

#pragma once

namespace hindsight::test_kit {

// How bad a network is. Times are in seconds, and 0 turns a fault off. On the reliable channel a loss costs a
// round trip and holds up what follows. On the other, packets are lost, repeated and reordered.
struct Network {
  double latency = 0.05;  // One way.
  double jitter = 0.01;   // Up to this much more. It is what reorders replicated state.
  double loss = 0.01;     // At most 0.99.
  double duplication = 0;
  // About this often, one direction delivers nothing for up to 1.5 s.
  double stall_every = 0;
  // About this often, a client is cut off for up to 1 s.
  double disconnect_every = 0;

  friend bool operator==(const Network&, const Network&) = default;
};

inline constexpr Network kHostileNetwork{.latency = 0.08,
                                         .jitter = 0.12,
                                         .loss = 0.2,
                                         .duplication = 0.1,
                                         .stall_every = 6,
                                         .disconnect_every = 8};

}  // namespace hindsight::test_kit

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <hindsight/event_sink.hpp>
#include <hindsight/test_kit/network.hpp>

#include "schemas/events/added_labels.hpp"
#include "services/game/play/game_server.hpp"

namespace hindsight::game {

using test_kit::kHostileNetwork;
using test_kit::Network;

// Everything that decides a simulated match: the same one always gives the same events.
struct Simulation {
  std::uint64_t seed = 1;
  int clients = 2;  // 1 to kMaxClients.
  double seconds = 20;
  Network network{};
  std::string bug{};
  // Extra jabs by each player in every frame. With 10, keys wrap round in under a minute.
  int mash = 0;
  AddedLabels added_labels{};
};

struct SimulationResult {
  MatchResult match{};
  std::uint64_t confirmed = 0;
  std::uint64_t rejected = 0;
  bool interrupted = false;
};

// Called once for each source: "server", then "alice", "bob" and so on. The sink must be unused, and last
// until the match is over. Null leaves the source unrecorded.
using OpenSource = std::function<EventSink*(std::string_view source)>;
// Called once for each second of simulated time. Returning false ends the match there.
using KeepGoing = std::function<bool(double seconds)>;

// Plays one match in simulated time, in memory that does not grow with its length. It writes each source from
// source_started to source_stopped. Throws Error for a bug that does not exist.
SimulationResult simulate(const Simulation& simulation, const OpenSource& open_source,
                          const KeepGoing& keep_going = {});

// "sim-7" for seed 7 with the defaults. Any other setting adds a hash of them all.
std::string match_name(const Simulation& simulation);

}  // namespace hindsight::game

#include "services/game/play/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <utility>
#include <vector>

#include "services/game/bugs/bugs.hpp"
#include "services/game/play/game_client.hpp"

namespace hindsight::game {
namespace {

std::string player_name(std::size_t index) {
  static constexpr std::array kNames{"alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi"};
  return index < kNames.size() ? kNames[index] : fmt::format("player{}", index + 1);
}

// A client, and the network between it and the server. Its name is also its address.
class Seat {
 public:
  Seat(const Simulation& simulation, std::string name, EventSink* sink, Random& seeds)
      : name_(std::move(name)),
        disconnect_every_(simulation.network.disconnect_every),
        random_(seeds.seed()),
        client_({name_, seeds.seed(), simulation.mash, simulation.bug}, sink),
        up_(simulation.network, seeds.seed()),
        down_(simulation.network, seeds.seed()) {
    plan_next_outage(0);
  }

  const std::string& name() const { return name_; }
  GameClient& client() { return client_; }

  void send_down(double now, Datagram datagram) {
    if (connected_) down_.send(now, std::move(datagram));
  }

  void run_frame(double now, GameServer& server) {
    follow_outages(now, server);
    while (const auto bytes = down_.receive(now)) client_.receive(*bytes);
    client_.tick(now);
    for (Datagram& datagram : client_.take_outgoing()) up_.send(now, std::move(datagram));
    while (const auto bytes = up_.receive(now)) server.receive(name_, *bytes);
  }

  // Nothing more can reach the client.
  bool is_done() const { return client_.is_over() || down_.is_empty(); }

 private:
  void plan_next_outage(double now) {
    outage_at_ =
        disconnect_every_ > 0 ? now + random_.between(0, 2 * disconnect_every_) : prediction::kForever;
  }

  // The client knows at once that it is cut off, and the server only later.
  void follow_outages(double now, GameServer& server) {
    if (connected_ && now >= outage_at_ && server.is_playing()) {
      connected_ = false;
      up_.cut();
      down_.cut();
      client_.lose_server();
      noticed_at_ = now + random_.between(0, 0.5);
      restored_at_ = noticed_at_ + random_.between(0, 0.5);
    }
    if (connected_) return;
    if (now >= noticed_at_ || !server.is_playing()) server.lose(name_);
    if (now >= restored_at_) {
      connected_ = true;
      client_.join();
      plan_next_outage(now);
    }
  }

  std::string name_;
  double disconnect_every_;
  Random random_;
  GameClient client_;
  Link up_;
  Link down_;
  bool connected_ = true;
  double outage_at_ = 0;
  double noticed_at_ = 0;
  double restored_at_ = 0;
};

// The match's sources, between their first and last events.
class Sources {
 public:
  Sources(const Simulation& simulation, const OpenSource& open) : simulation_(simulation), open_(open) {}

  EventSink* start(std::string_view name, Role role) {
    EventSink* sink = open_(name);
    if (sink == nullptr) return nullptr;
    std::vector<Label> labels{{sink->intern("seed"), sink->intern(std::to_string(simulation_.seed))}};
    if (role == Role::client) labels.push_back({sink->intern("player"), sink->intern(name)});
    if (!simulation_.bug.empty()) labels.push_back({sink->intern("bug"), sink->intern(simulation_.bug)});
    sink->write(event::SourceStarted{.role = role, .profile = Profile::strict, .labels = labels});
    return sinks_.emplace_back(sink);
  }

  void stop_all() {
    for (EventSink* sink : sinks_) sink->write(event::SourceStopped{});
  }

 private:
  const Simulation& simulation_;
  const OpenSource& open_;
  std::vector<EventSink*> sinks_;
};

std::string describe_settings(const Simulation& simulation) {
  const Network& network = simulation.network;
  return fmt::format("{} {} {} {} {} {} {} {} {} {}", simulation.clients, simulation.seconds, simulation.bug,
                     simulation.mash, network.latency, network.jitter, network.loss, network.duplication,
                     network.stall_every, network.disconnect_every);
}

}  // namespace

SimulationResult simulate(const Simulation& simulation, const OpenSource& open_source,
                          const KeepGoing& keep_going) {
  if (!simulation.bug.empty()) find_bug(simulation.bug);
  Random seeds(simulation.seed);
  Sources sources(simulation, open_source);
  GameServer server({seeds.seed(), simulation.clients, simulation.seconds, simulation.bug},
                    sources.start("server", Role::server));
  std::deque<Seat> seats;
  for (int i = 0; i < simulation.clients; ++i) {
    const std::string name = player_name(i);
    seats.emplace_back(simulation, name, sources.start(name, Role::client), seeds);
  }

  constexpr std::uint64_t kFramesInSecond = 60;
  for (std::uint64_t frame = 1; !server.is_over() || !std::ranges::all_of(seats, &Seat::is_done); ++frame) {
    const double now = static_cast<double>(frame) / kFramesInSecond;
    // The sources are left unfinished, so that running it again adds the rest and nothing conflicts.
    if (frame % kFramesInSecond == 0 && keep_going && !keep_going(now)) return {.interrupted = true};
    server.tick(now);
    for (Seat& seat : seats) seat.run_frame(now, server);
    for (Addressed& out : server.take_outgoing()) {
      std::ranges::find(seats, out.address, &Seat::name)->send_down(now, std::move(out.datagram));
    }
  }
  sources.stop_all();

  SimulationResult result{server.result()};
  for (Seat& seat : seats) {
    result.confirmed += seat.client().result().confirmed;
    result.rejected += seat.client().result().rejected;
  }
  return result;
}

std::string match_name(const Simulation& simulation) {
  const std::string settings = describe_settings(simulation);
  if (settings == describe_settings({})) return fmt::format("sim-{}", simulation.seed);
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, which unlike std::hash is the same everywhere.
  for (const unsigned char byte : settings) hash = (hash ^ byte) * 0x100000001b3;
  const std::string bug = simulation.bug.empty() ? "" : "-" + simulation.bug;
  return fmt::format("sim-{}{}-{:08x}", simulation.seed, bug, static_cast<std::uint32_t>(hash ^ hash >> 32));
}

}  // namespace hindsight::game

#include "services/game/play/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "services/game/bugs/bugs.hpp"
#include "services/game/play/game_client.hpp"
#include "test_kit/network/connection.hpp"

namespace hindsight::game {
namespace {

// A client, and the network between it and the server. Its name is also its address.
class Seat {
 public:
  Seat(const Simulation& simulation, std::string name, EventSink* sink, const test_kit::PlayerSeeds& seeds)
      : name_(std::move(name)),
        client_({name_, seeds.player, simulation.mash, simulation.bug}, sink),
        connection_(simulation.network, seeds) {}

  const std::string& name() const { return name_; }
  GameClient& client() { return client_; }

  void send_down(double now, Datagram datagram) { connection_.send_down(now, std::move(datagram)); }

  void run_frame(double now, GameServer& server) {
    const test_kit::OutageNews news = connection_.follow_outages(now, server.is_playing());
    if (news.client_lost_server) client_.lose_server();
    if (news.server_lost_client) server.lose(name_);
    if (news.restored) client_.join();
    while (const auto bytes = connection_.receive_down(now)) client_.receive(*bytes);
    client_.tick(now);
    for (Datagram& datagram : client_.take_outgoing()) connection_.send_up(now, std::move(datagram));
    while (const auto bytes = connection_.receive_up(now)) server.receive(name_, *bytes);
  }

  // Nothing more can reach the client.
  bool is_done() const { return client_.is_over() || connection_.is_down_empty(); }

 private:
  std::string name_;
  GameClient client_;
  test_kit::Connection connection_;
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
    labels = with_added(labels, simulation_.added_labels, *sink);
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
  std::string labels;
  for (const auto& [name, value] : simulation.added_labels) labels += fmt::format(" {}={}", name, value);
  return fmt::format("{} {} {} {} {} {} {} {} {} {}{}", simulation.clients, simulation.seconds,
                     simulation.bug, simulation.mash, network.latency, network.jitter, network.loss,
                     network.duplication, network.stall_every, network.disconnect_every, labels);
}

}  // namespace

SimulationResult simulate(const Simulation& simulation, const OpenSource& open_source,
                          const KeepGoing& keep_going) {
  if (!simulation.bug.empty()) find_bug(simulation.bug);
  test_kit::Random seeds(simulation.seed);
  Sources sources(simulation, open_source);
  GameServer server({seeds.seed(), simulation.clients, simulation.seconds, simulation.bug},
                    sources.start("server", Role::server));
  std::deque<Seat> seats;
  for (int i = 0; i < simulation.clients; ++i) {
    const std::string name = test_kit::player_name(i);
    seats.emplace_back(simulation, name, sources.start(name, Role::client), test_kit::PlayerSeeds(seeds));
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

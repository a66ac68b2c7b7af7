// The runtime's costs: one predicted activation through to catch-up, on both sides together, and the bytes
// that a client is sent.

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <algorithm>
#include <string>
#include <vector>

#include <hindsight/prediction.hpp>
#include <hindsight/test_kit.hpp>

#include "schemas/batch_tools/batching_sink.hpp"
#include "services/game/play/simulation.hpp"

namespace hindsight::prediction {
namespace {

// A dash with a cost and a timed effect. Each round trip is a frame on both sides, a request and an end, a
// verdict and an end, a state update with the acknowledgement, and its receipt.
class RoundTrip {
 public:
  RoundTrip(bool encoded, EventSink* client_sink, EventSink* server_sink)
      : encoded_(encoded),
        client_(rules_, "alice", {.sink = client_sink}),
        server_(rules_, {.sink = server_sink}) {
    server_.grant(hero_, dash_);
    to_client();
  }

  bool run() {
    now_ += 1;
    server_.tick(now_);
    client_.tick(now_);
    const bool activated = static_cast<bool>(client_.activate(hero_, dash_));
    client_.take_packets(packets_);
    carry_packets();
    for (const Packet& packet : packets_) server_.receive(alice_, packet);
    to_client();
    return activated;
  }

  bool has_caught_up() const {
    return client_.pending_keys() == 0 && client_.base(hero_, mana_) == server_.base(hero_, mana_);
  }

 private:
  void carry_packets() {
    if (!encoded_) return;
    for (Packet& packet : packets_) {
      encode(packet, bytes_);
      packet = *decode(bytes_);
    }
  }

  void to_client() {
    server_.take_packets(alice_, packets_);
    carry_packets();
    for (const Packet& packet : packets_) client_.receive(packet);
  }

  bool encoded_;
  Rulebook rules_;
  AttributeId mana_ = rules_.attribute({.name = "mana", .initial = 1e12});
  EffectId haste_ = rules_.effect({.name = "haste", .duration = 0.5, .tags = {rules_.tag("state.hasted")}});
  AbilityId dash_ =
      rules_.ability({.name = "dash",
                      .cost = rules_.effect({.name = "cost", .modifiers = {{mana_, Op::add, -10}}}),
                      .run = [this](Activation self) {
                        self.commit();
                        self.apply(haste_);
                        self.end();
                      }});
  Client client_;
  Server server_;
  ClientId alice_ = server_.connect("alice");
  ActorId hero_ = server_.spawn("hero", alice_);
  double now_ = 0;
  std::vector<Packet> packets_;
  std::string bytes_;
};

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

void predicted_activation(benchmark::State& state, bool encoded, bool recorded) {
  const auto discard = [](auto&&...) {};
  BatchingSink client_sink("match", "alice", discard);
  BatchingSink server_sink("match", "server", discard);
  RoundTrip trip(encoded, recorded ? &client_sink : nullptr, recorded ? &server_sink : nullptr);
  for (int i = 0; i < 2 * kLastKey; ++i) trip.run();

  const double heap_before = heap_bytes();
  bool all_activated = true;
  for ([[maybe_unused]] auto iteration : state) all_activated = trip.run() && all_activated;
  const double growth = heap_bytes() - heap_before;
  state.counters["heap_growth_bytes"] = growth;
  if (!all_activated || !trip.has_caught_up())
    state.SkipWithError("an activation failed, or did not catch up");
}

constexpr int kActivations = 1'000'000;
BENCHMARK_CAPTURE(predicted_activation, plain, false, false)->Iterations(kActivations);
BENCHMARK_CAPTURE(predicted_activation, encoded, true, false)->Iterations(kActivations);
BENCHMARK_CAPTURE(predicted_activation, encoded_and_recorded, true, true)->Iterations(kActivations);

// 10 players and 100 minions with 12 attributes, at 30 Hz with a round trip of 200 ms and 5% loss. Each is
// hit once a second, for an amount that is no whole number, with a cue that has an instigator and a place.
// With `lingers`, the hit also leaves an effect for half a second. The figures are the worst client's, over a
// minute from when it joins.
void replication(benchmark::State& state, bool lingers) {
  constexpr int kFramesInSecond = 30;
  constexpr double kSeconds = 60;
  Rulebook rules;
  for (int i = 0; i < 12; ++i) rules.attribute({.name = "attribute" + std::to_string(i), .initial = 10000.5});
  const EffectId hit = rules.effect({.name = "hit",
                                     .damage = true,
                                     .modifiers = {{AttributeId{1}, Op::add, -1}},
                                     .cues = {rules.cue("impact")}});
  const EffectId slow =
      rules.effect({.name = "slow", .duration = 0.5, .modifiers = {{AttributeId{2}, Op::multiply, 0.5}}});
  std::size_t frame = 0;
  const auto spawn_all = [](test_kit::Match& match) {
    for (std::size_t i = 0; i < 110; ++i)
      match.server().spawn("actor" + std::to_string(i), i < 10 ? match.player(i).id() : ClientId::none);
  };
  const auto hit_some = [&](test_kit::Match& match) {
    const std::vector<ActorId> actors = match.server().actors();
    for (std::size_t i = frame++ % kFramesInSecond; i < actors.size(); i += kFramesInSecond) {
      const Values values{.magnitude = match.random().between(1, 50),
                          .instigator = actors[match.random().below(actors.size())],
                          .place = Vec3{1.5, 0, 2.5}};
      match.server().apply(hit, actors[i], values);
      if (lingers) match.server().apply(slow, actors[i], {.instigator = values.instigator});
    }
  };
  for ([[maybe_unused]] auto iteration : state) {
    test_kit::Match match(
        rules,
        {.players = 10,
         .seconds = kSeconds,
         .network = {.latency = 0.1, .jitter = 0.02, .loss = 0.05},
         .server_settings = [](test_kit::Match&) { return Settings{.max_packet_bytes = 1200}; },
         .client_settings = [](test_kit::Match&, std::size_t) { return Settings{.max_packet_bytes = 1200}; },
         .set_up = spawn_all,
         .server_step = hit_some,
         .frames_per_second = kFramesInSecond});
    if (!match.play()) state.SkipWithError("the match was not clean");
    std::uint64_t down = 0;
    std::uint64_t up = 0;
    std::size_t largest = 0;
    for (std::size_t i = 0; i < match.players(); ++i) {
      const test_kit::Player& player = match.player(i);
      down = std::max(down, player.from_server().bytes);
      up = std::max(up, player.to_server().bytes);
      largest = std::max({largest, player.from_server().largest_packet, player.to_server().largest_packet});
    }
    state.counters["bytes_a_second_down"] = static_cast<double>(down) / kSeconds;
    state.counters["bytes_a_second_up"] = static_cast<double>(up) / kSeconds;
    state.counters["largest_packet"] = static_cast<double>(largest);
  }
}
BENCHMARK_CAPTURE(replication, hits, false)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(replication, hits_that_linger, true)->Iterations(1)->Unit(benchmark::kMillisecond);

// An hour of the example game on a hostile network, unrecorded. Its heap is compared at 10 and 60 minutes.
void simulated_hour(benchmark::State& state) {
  double early = 0;
  double late = 0;
  const auto weigh = [&](double seconds) {
    if (seconds == 600) early = heap_bytes();
    if (seconds == 3600) late = heap_bytes();
    return true;
  };
  for ([[maybe_unused]] auto iteration : state) {
    game::simulate(
        {.seconds = 3600, .network = game::kHostileNetwork}, [](std::string_view) { return nullptr; }, weigh);
  }
  state.counters["heap_growth_bytes"] = late - early;
}
BENCHMARK(simulated_hour)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hindsight::prediction

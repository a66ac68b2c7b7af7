// The cost of one predicted activation through to catch-up, on the client and the server together.

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <string>
#include <vector>

#include <hindsight/prediction.hpp>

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

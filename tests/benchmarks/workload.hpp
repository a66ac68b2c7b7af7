#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "schemas/batch_generated.h"
#include "schemas/batch_tools/batching_sink.hpp"
#include "services/game/play/simulation.hpp"

namespace hindsight {

// Stamps each frame up to two milliseconds late, to the last bit of a double, as a real game's clock would.
// Such times take far more room than the simulator's own.
class JitteredSink final : public EventSink {
 public:
  JitteredSink(std::string_view match, std::string_view source, const BatchEncoder::Output& output,
               std::size_t batch_events, std::uint64_t seed)
      : sink_(match, source, output, batch_events), random_(seed) {}

  Name intern(std::string_view text) override { return sink_.intern(text); }
  void write(const EventBody& body) override { sink_.write(body); }
  void seal() { sink_.seal(); }

  void set_clock(std::uint64_t frame, double seconds) override {
    if (std::exchange(exact_, seconds) != seconds)
      jittered_ = std::max(jittered_, seconds + std::uniform_real_distribution(0.0, 0.002)(random_));
    sink_.set_clock(frame, jittered_);
  }

 private:
  BatchingSink sink_;
  std::mt19937_64 random_;
  double exact_ = 0;
  double jittered_ = 0;
};

// Simulated matches of two players and a server, named "a1", "a2" and so on.
struct Play {
  std::uint64_t matches = 1;
  double seconds = 1;  // Of each.
  std::size_t batch_events = limits::kMaxBatchEvents;

  // One match after another.
  void run(const BatchEncoder::Output& output) const {
    for (std::uint64_t seed = 1; seed <= matches; ++seed) {
      std::vector<std::unique_ptr<JitteredSink>> sinks;
      game::simulate({.seed = seed, .seconds = seconds}, [&](std::string_view source) {
        return sinks
            .emplace_back(std::make_unique<JitteredSink>("a" + std::to_string(seed), source, output,
                                                         batch_events, 3 * seed + sinks.size()))
            .get();
      });
      for (const auto& sink : sinks) sink->seal();
    }
  }
};

// Makes a batch of match "a7" one of "b7" in round 1, "c7" in round 2, and so on.
inline void move_to_round(std::string& batch, int round) {
  const char* name = wire::GetBatch(batch.data())->match()->c_str();
  batch[name - batch.data()] = static_cast<char>('a' + round);
}

// A play's batches, in the order in which a recorder would get them if all its matches were played at once.
struct Workload {
  explicit Workload(const Play& play) : Workload(ByRunning(), play) {}

  // Of any other play that has such a run().
  struct ByRunning {};
  template <class AnyPlay>
  Workload(ByRunning /*tag*/, const AnyPlay& play) {
    std::multimap<double, std::string> by_time;
    play.run([&](SealedBatch batch) {
      events += batch.header.events();
      bytes += batch.bytes.size();
      const auto& ticks = *wire::GetBatch(batch.bytes.data())->ticks();
      by_time.emplace(ticks.Get(ticks.size() - 1)->time(), std::move(batch.bytes));
    });
    batches.reserve(by_time.size());
    for (auto& [time, batch] : by_time) batches.push_back(std::move(batch));
  }

  std::vector<std::string> batches;
  std::uint64_t events = 0;
  std::uint64_t bytes = 0;
};

}  // namespace hindsight

#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "schemas/batch_tools/batching_sink.hpp"
#include "services/game/play/simulation.hpp"

namespace hindsight {

// Simulated matches of two players and a server, named "1", "2" and so on.
struct Play {
  std::uint64_t matches = 1;
  double seconds = 1;  // Of each.
  std::size_t batch_events = limits::kMaxBatchEvents;

  // One match after another.
  void run(const BatchEncoder::Output& output) const {
    for (std::uint64_t seed = 1; seed <= matches; ++seed) {
      std::vector<std::unique_ptr<BatchingSink>> sinks;
      game::simulate({.seed = seed, .seconds = seconds}, [&](std::string_view source) {
        auto sink = std::make_unique<BatchingSink>(std::to_string(seed), source, output, batch_events);
        return sinks.emplace_back(std::move(sink)).get();
      });
      for (const auto& sink : sinks) sink->seal();
    }
  }
};

// A play's batches, in the order in which a recorder would get them if all its matches were played at once.
struct Workload {
  explicit Workload(const Play& play) {
    std::multimap<Seq, std::string> by_seq;
    play.run([&](SealedBatch batch) {
      events += batch.header.events();
      bytes += batch.bytes.size();
      by_seq.emplace(batch.header.first_seq, std::move(batch.bytes));
    });
    for (auto& [seq, batch] : by_seq) batches.push_back(std::move(batch));
  }

  std::vector<std::string> batches;
  std::uint64_t events = 0;
  std::uint64_t bytes = 0;
};

}  // namespace hindsight

#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "schemas/batching_sink.hpp"
#include "services/game/simulation.hpp"
#include "storage/log_writer.hpp"

namespace hindsight {

// Batches of many matches, in the order in which a recorder would get them if all were played at once.
struct Workload {
  Workload(std::uint64_t matches, double seconds, std::size_t batch_events) {
    std::multimap<Seq, std::string> by_seq;
    const auto keep = [&](SealedBatch batch) {
      events += batch.header.events();
      bytes += batch.bytes.size();
      by_seq.emplace(batch.header.first_seq, std::move(batch.bytes));
    };
    for (std::uint64_t seed = 1; seed <= matches; ++seed) {
      std::vector<std::unique_ptr<BatchingSink>> sinks;
      game::simulate({.seed = seed, .seconds = seconds}, [&](std::string_view source) {
        return sinks
            .emplace_back(std::make_unique<BatchingSink>(std::to_string(seed), source, keep, batch_events))
            .get();
      });
      for (const auto& sink : sinks) sink->seal();
    }
    for (auto& [seq, batch] : by_seq) batches.push_back(std::move(batch));
  }

  void store_in(const std::string& log) const {
    storage::LogWriter writer(log);
    for (const std::string& batch : batches) writer.store(batch);
    writer.commit();
  }

  std::vector<std::string> batches;
  std::uint64_t events = 0;
  std::uint64_t bytes = 0;
};

}  // namespace hindsight

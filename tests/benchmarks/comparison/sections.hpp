#pragma once

#include "tests/benchmarks/workload.hpp"

// The parts of the table. Each measures, prints its rows, and throws Error if any event is lost.
namespace hindsight::comparison {

struct Effort {
  int runs = 3;
  double size = 1;  // Scales every input.

  std::uint64_t scaled(std::uint64_t count) const {
    return std::max<std::uint64_t>(1, static_cast<std::uint64_t>(static_cast<double>(count) * size));
  }

  // In batches of the size that a publisher makes of a source that writes flat out.
  Play large_batches() const { return {.matches = 10, .seconds = 1200 * size, .batch_events = 1500}; }
  // 1,002 sources, in batches of the size that a publisher makes of the example game.
  Play small_batches() const { return {.matches = 334, .seconds = 20 * size, .batch_events = 10}; }
  // The same for 30 million events.
  Play sustained_play() const { return {.matches = 334, .seconds = 360 * size, .batch_events = 10}; }
};

void measure_machine(const Effort& effort);
void measure_game_rates(const Effort& effort);
void measure_crowds(const Effort& effort);
void measure_ingest(const Effort& effort);
void measure_latency(const Effort& effort);
void measure_publishing(const Effort& effort);
void measure_verifying(const Effort& effort);
void measure_ticks(const Effort& effort);
void measure_scale(const Effort& effort);
void measure_soak(const Effort& effort);

// The median time to append a page to a file and sync it.
double disk_sync_seconds(const Effort& effort);

}  // namespace hindsight::comparison

// Durable ingest of large batches, beside Redis and JetStream on the same events.

#include "base/os/temporary_directory.hpp"
#include "tests/benchmarks/comparison/peers.hpp"
#include "tests/benchmarks/comparison/product.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"

namespace hindsight::comparison {

void measure_ingest(const Effort& effort) {
  Play play = effort.large_batches();
  play.matches *= 3;
  const Workload workload(play);
  const auto events = static_cast<double>(workload.events);
  // A message an event is slow enough for a part of the events to show its rate.
  const std::vector<std::string> lines = trace_lines(workload, effort.scaled(300'000));
  const auto line_count = static_cast<double>(lines.size());
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  Recorded recorded;
  const std::vector<double> rates =
      medians(effort.runs, {[&] { return events / (recorded = record(log, workload)).checked_seconds; },
                            [&] { return events / recorded.acknowledged_seconds; },
                            [&] { return events / seconds_into_redis(workload.batches, kRedisConnections); },
                            [&] { return line_count / seconds_into_redis(lines, kRedisConnections); },
                            [&] { return events / seconds_into_jetstream(workload.batches); },
                            [&] { return line_count / seconds_into_jetstream(lines); }});

  const auto print_peer = [&](std::string_view what, double rate) {
    print_row(what, events_a_second(rate), rates[0] / rate);
  };
  print_title(fmt::format("Large batches: {:.1f} M events, {} sources, batches of {}", events / 1e6,
                          3 * play.matches, play.batch_events));
  print_row("Stored and checked live", events_a_second(rates[0]));
  print_row("To the last acknowledgement", events_a_second(rates[1]));
  print_peer("Redis, a batch an entry", rates[2]);
  print_peer("Redis, an event an entry", rates[3]);
  print_peer("JetStream with no fsync, a batch a message", rates[4]);
  print_peer("JetStream with no fsync, an event a message", rates[5]);
  print_row("Sent, an event", fmt::format("{:.1f} bytes", static_cast<double>(workload.bytes) / events));
  print_bounded_row("On disk, an event", bytes_on_disk(log) / events, "bytes", 10);
}

}  // namespace hindsight::comparison

// Durable ingest, beside Redis and JetStream on the same events.

#include "base/os/temporary_directory.hpp"
#include "tests/benchmarks/comparison/peers.hpp"
#include "tests/benchmarks/comparison/product.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"

namespace hindsight::comparison {
namespace {

// Redis syncs once for each turn of its loop, in which it reads a little from each connection. So more
// connections make it faster, up to about this many.
constexpr std::size_t kManyConnections = 16;

struct IngestTargets {
  double over_redis_events = 0;
  std::optional<double> over_redis_batches{};
  std::optional<double> disk_bytes{};
};

void compare_ingest(const Effort& effort, const Play& play, const IngestTargets& targets) {
  const Workload workload(play);
  const auto events = static_cast<double>(workload.events);
  // A message an event is slow enough for a part of the events to show its rate.
  const std::vector<std::string> lines = trace_lines(workload, effort.scaled(300'000));
  const auto line_count = static_cast<double>(lines.size());
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  const std::vector<double> rates =
      medians(effort.runs, {[&] { return events / seconds_to_record(log, workload); },
                            [&] { return line_count / seconds_into_redis(lines, 1); },
                            [&] { return line_count / seconds_into_redis(lines, kManyConnections); },
                            [&] { return events / seconds_into_redis(workload.batches, 1); },
                            [&] { return events / seconds_into_redis(workload.batches, kManyConnections); },
                            [&] { return line_count / seconds_into_jetstream(lines); },
                            [&] { return events / seconds_into_jetstream(workload.batches); },
                            [&] { return events / seconds_to_record(log, workload, Until::verified); }});

  const auto print_peer = [&](std::string_view what, double rate, std::optional<double> bound = {}) {
    if (!bound) return print_row(what, events_a_second(rate), rates[0] / rate);
    print_row(what, events_a_second(rate), Target::at_least(rates[0] / rate, *bound));
  };
  print_title(fmt::format("Durable ingest: {:.1f} M events, {} sources, batches of {}", events / 1e6,
                          3 * play.matches, play.batch_events));
  print_row("Hindsight, one publisher", events_a_second(rates[0]));
  print_row("The same, until live verification has caught up", events_a_second(rates[7]));
  print_peer("Redis, an event an entry, one publisher", rates[1], targets.over_redis_events);
  print_peer(fmt::format("The same, {} publishers", kManyConnections), rates[2], targets.over_redis_events);
  print_peer("Redis, a batch an entry, one publisher", rates[3], targets.over_redis_batches);
  print_peer(fmt::format("The same, {} publishers", kManyConnections), rates[4], targets.over_redis_batches);
  print_peer("JetStream with no fsync, an event a message", rates[5]);
  print_peer("JetStream with no fsync, a batch a message", rates[6]);
  print_row("Sent, an event", fmt::format("{:.1f} bytes", static_cast<double>(workload.bytes) / events));
  const double stored = bytes_on_disk(log) / events;
  if (!targets.disk_bytes) return print_row("On disk, an event", fmt::format("{:.1f} bytes", stored));
  print_bounded_row("On disk, an event", stored, "bytes", *targets.disk_bytes);
}

}  // namespace

void measure_ingest(const Effort& effort) {
  compare_ingest(effort, effort.large_batches(),
                 {.over_redis_events = 15, .over_redis_batches = 1.5, .disk_bytes = 20});
  compare_ingest(effort, effort.small_batches(), {.over_redis_events = 3});
}

}  // namespace hindsight::comparison

// What an event costs each kind of process in a cluster, in processor time.

#include <benchmark/benchmark.h>

#include <ctime>

#include "services/sender/blocking_sender.hpp"
#include "tests/benchmarks/workload.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/nats_servers.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

double processor_microseconds(pid_t process) {
  clockid_t clock{};
  timespec used{};
  if (::clock_getcpuclockid(process, &clock) != 0 || ::clock_gettime(clock, &used) != 0)
    throw Error("a process has gone");
  return 1e6 * static_cast<double>(used.tv_sec) + 1e-3 * static_cast<double>(used.tv_nsec);
}

// A thousand sources in batches of ten events, through one gateway, three NATS servers and one worker.
void cluster_cost(benchmark::State& state) {
  const Workload workload({.matches = 334, .seconds = 12, .batch_events = 10});
  const TemporaryDirectory scratch;
  const NatsServers nats(3);
  Running gateway({"cluster", "gateway", "--nats", nats.urls(), "--listen", "tcp://127.0.0.1:*"});
  BlockingSender sender({.endpoints = {gateway->read_endpoint()}}, std::chrono::minutes(1));
  Running worker({"cluster", "worker", "--nats", nats.urls(), "--partition", "0", "--log", scratch / "log"});
  worker->read_endpoint();
  for ([[maybe_unused]] auto pass : state) {
    for (std::size_t sent = 0; sent < workload.batches.size(); ++sent) {
      sender.send(workload.batches[sent]);
      if (sent % 1000 == 0) sender.finish();  // Each source has one batch in flight, as in play.
    }
    sender.finish();
  }
  const auto caught_up = [&nats] {
    return run_hindsight({"cluster", "status", "--nats", nats.urls(), "--format", "json"})
               .out.find("\"lag\":0") != std::string::npos;
  };
  if (!eventually(caught_up)) state.SkipWithError("the worker did not catch up");
  const auto events = static_cast<double>(workload.events);
  state.counters["gateway_us_an_event"] = processor_microseconds(gateway->id()) / events;
  state.counters["worker_us_an_event"] = processor_microseconds(worker->id()) / events;
  for (const std::size_t server : {0, 1, 2})
    state.counters["nats_us_an_event"] += processor_microseconds(nats.process(server).id()) / events;
  state.counters["events_a_player_second"] = events / (334 * 2 * 12);
}
BENCHMARK(cluster_cost)->Iterations(1)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hindsight::test

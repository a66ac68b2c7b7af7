// From the game's thread to the disk and back, on events from the simulation.

#include <benchmark/benchmark.h>
#include <simdjson.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include <hindsight/publisher.hpp>

#include "replay/input/recording.hpp"
#include "replay/verify/verify.hpp"
#include "schemas/trace_writer.hpp"
#include "services/publisher/blocking_sender.hpp"
#include "services/recorder/recorder.hpp"
#include "tests/benchmarks/workload.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight {
namespace {

using Clock = std::chrono::steady_clock;

void report_events(benchmark::State& state, std::uint64_t events) {
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(events));
}

double seconds_to_record(const Workload& workload, const std::string& log) {
  recorder::Metrics metrics;
  recorder::Recorder recorder({.log = log, .endpoint = "tcp://127.0.0.1:*"}, metrics);
  std::atomic<bool> stopping = false;
  std::thread serving([&] { recorder.run([&stopping] { return stopping.load(); }); });
  BlockingSender sender({.endpoints = {recorder.endpoint()}}, std::chrono::minutes(1));
  const Clock::time_point start = Clock::now();
  for (const std::string& batch : workload.batches) sender.send(batch);
  sender.finish();
  const std::chrono::duration<double> taken = Clock::now() - start;
  stopping = true;
  serving.join();
  return taken.count();
}

// One publisher over TCP, to the last acknowledgement. The arguments are matches, seconds of each, and events
// a batch.
void durable_ingest(benchmark::State& state) {
  const Workload workload(state.range(0), static_cast<double>(state.range(1)), state.range(2));
  const auto per_event = [&](std::uint64_t bytes) {
    return static_cast<double>(bytes) / static_cast<double>(workload.events);
  };
  for ([[maybe_unused]] auto pass : state) {
    const TemporaryDirectory log;
    state.SetIterationTime(seconds_to_record(workload, log.path()));
    std::uint64_t bytes = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(log.path())) {
      bytes += file.is_regular_file() ? file.file_size() : 0;
    }
    state.counters["disk_bytes_an_event"] = per_event(bytes);
  }
  state.counters["wire_bytes_an_event"] = per_event(workload.bytes);
  report_events(state, workload.events);
}
BENCHMARK(durable_ingest)
    ->Args({10, 1200, 1500})
    ->Args({334, 12, 10})
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

// Bursts that fit the source's buffer, with the publisher's thread at work beside them.
void publish_an_event(benchmark::State& state) {
  constexpr int kBurst = 500;
  const TemporaryDirectory scratch;
  const auto publisher = Publisher::create({.file = scratch / "events.hsb"});
  const auto source = publisher->open_source({});
  const Name name = source->intern("dash");
  const Modifier cost{source->intern("mana"), Op::add, -10};
  for ([[maybe_unused]] auto pass : state) {
    const Clock::time_point start = Clock::now();
    for (std::uint16_t key = 1; key <= kBurst / 2; ++key) {
      source->write(event::ActivationRequested{name, name, key});
      source->write(event::EffectApplied{
          .handle = key, .actor = name, .effect = name, .key = key, .modifiers = {&cost, 1}});
    }
    state.SetIterationTime(std::chrono::duration<double>(Clock::now() - start).count());
    publisher->flush(std::chrono::minutes(1));
  }
  if (publisher->stats().dropped_events != 0) state.SkipWithError("events were dropped");
  report_events(state, kBurst);
}
BENCHMARK(publish_an_event)->UseManualTime()->Iterations(200);

// Five matches, as a log and as a trace.
struct Stored {
  Stored() : workload(5, 1200, 1500) {
    workload.store_in(log[0]);
    std::string text;
    for_each_event([&text](const replay::Match& match, Name source, const Event& event) {
      append_trace_line(text, match.name(), source.text(), event);
    });
    test::write_file(trace[0], text);
  }

  template <class Visitor>
  void for_each_event(Visitor visit) const {
    const replay::Recording recording(log);
    for (std::size_t place = 0; place < recording.size(); ++place) {
      const auto match = recording.open(place);
      for (std::size_t source = 0; source < match->sources().size(); ++source) {
        const auto cursor = match->read(source);
        while (const Event* event = cursor->next()) visit(*match, match->sources()[source], *event);
      }
    }
  }

  Workload workload;
  TemporaryDirectory scratch;
  std::vector<std::string> log{scratch / "log"};
  std::vector<std::string> trace{scratch / "trace.jsonl"};
};

template <class Work>
void over_stored(benchmark::State& state, Work work) {
  static const Stored kStored;
  for ([[maybe_unused]] auto pass : state) work(kStored);
  report_events(state, kStored.workload.events);
}

// Decompresses, verifies and decodes every event.
void scan_log(benchmark::State& state) {
  over_stored(state, [](const Stored& stored) {
    stored.for_each_event(
        [](const replay::Match&, Name, const Event& event) { benchmark::DoNotOptimize(&event); });
  });
}

void verify_log(benchmark::State& state) {
  over_stored(state, [](const Stored& stored) { replay::verify(replay::Recording(stored.log), {}); });
}

void parse_trace_with_simdjson(benchmark::State& state) {
  over_stored(state, [](const Stored& stored) {
    simdjson::dom::parser parser;
    for (auto line : parser.load_many(stored.trace[0])) benchmark::DoNotOptimize(line);
  });
}

void verify_trace(benchmark::State& state) {
  over_stored(state, [](const Stored& stored) { replay::verify(replay::Recording(stored.trace), {}); });
}

BENCHMARK(scan_log)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(verify_log)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(parse_trace_with_simdjson)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(verify_trace)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hindsight

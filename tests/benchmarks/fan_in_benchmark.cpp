// Many publishers and subscribers at once, against the real recorder. It fails if any event is lost.

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <atomic>
#include <fstream>
#include <map>
#include <thread>

#include <hindsight/publisher.hpp>
#include <hindsight/subscriber.hpp>

#include "tests/support/program.hpp"

namespace hindsight {
namespace {

constexpr int kFramesPlayed = 100;
constexpr int kKeysPerFrame = 3;
constexpr std::chrono::milliseconds kFrameLength(100);
constexpr Seq kEventsPerSource = 2 + 3 * kKeysPerFrame * kFramesPlayed;

double peak_memory_mib(pid_t process) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kib = 0;
  status >> kib;
  return kib / 1024;
}

// How many events came, each straight after the one before it from its source.
std::uint64_t read_in_order(Subscriber& subscriber, std::uint64_t expected) {
  std::map<std::string, Seq, std::less<>> latest;
  std::uint64_t count = 0;
  while (count < expected) {
    const Message* message = subscriber.next(std::chrono::seconds(60));
    if (message == nullptr) break;
    Seq& seq = latest[std::string(message->source)];
    for (const Event& event : message->events) {
      if (event.seq != ++seq) return count;
      ++count;
    }
  }
  return count;
}

// Each publisher has a connection and a thread of its own, as a game process would. False if some were
// refused.
bool play_everywhere(const std::string& endpoint, std::int64_t count) {
  std::vector<std::unique_ptr<Publisher>> publishers;
  std::vector<std::unique_ptr<Source>> sources;
  for (std::int64_t index = 0; index < count; ++index) {
    publishers.push_back(
        Publisher::create({.endpoints = {endpoint}, .source_buffer_bytes = std::size_t{128} << 10U}));
    if (!publishers.back()) return false;
    sources.push_back(publishers.back()->open_source(
        {.match = "m" + std::to_string(index / 10), .name = "p" + std::to_string(index)}));
  }
  const auto start = std::chrono::steady_clock::now();
  for (int frame = 0; frame < kFramesPlayed; ++frame) {
    std::this_thread::sleep_until(start + frame * kFrameLength);
    for (const auto& source : sources) {
      source->set_clock(frame, std::chrono::duration<double>(frame * kFrameLength).count());
      for (int press = 1; press <= kKeysPerFrame; ++press) {
        const auto key = static_cast<std::uint16_t>(frame * kKeysPerFrame + press);
        source->write(event::WindowOpened{key});
        source->write(event::WindowClosed{key});
        source->write(event::KeyCaughtUp{key});
      }
    }
  }
  sources.clear();
  std::atomic<bool> durable = true;
  {
    std::vector<std::jthread> closers;
    closers.reserve(publishers.size());
    for (auto& publisher : publishers) {
      closers.emplace_back([&] {
        if (!publisher->flush(std::chrono::minutes(2))) durable = false;
        publisher.reset();
      });
    }
  }
  return durable;
}

void publishers_and_subscribers(benchmark::State& state) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  const std::uint64_t expected = state.range(0) * kEventsPerSource;
  for ([[maybe_unused]] auto iteration : state) {
    const TemporaryDirectory directory;
    test::RecorderProcess recorder(directory / "log");
    std::atomic<std::uint64_t> delivered = 0;
    std::vector<std::jthread> readers(state.range(1));
    for (std::jthread& reader : readers) {
      reader = std::jthread([&] {
        Subscriber subscriber({.endpoint = recorder.endpoint()});
        delivered += read_in_order(subscriber, expected);
      });
    }
    const bool durable = play_everywhere(recorder.endpoint(), state.range(0));
    readers.clear();
    const std::uint64_t lost = expected * state.range(1) - delivered;
    if (!durable || lost != 0) state.SkipWithError("events were lost");
    state.counters["published"] = static_cast<double>(expected);
    state.counters["delivered"] = static_cast<double>(delivered);
    state.counters["lost"] = static_cast<double>(lost);
    state.counters["recorder_peak_MiB"] = peak_memory_mib(recorder.process()->id());
  }
}

BENCHMARK(publishers_and_subscribers)
    ->Args({1000, 50})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace hindsight

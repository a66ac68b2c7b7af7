// Many publishers and subscribers at once, against the real recorder. It fails if any event is lost.

#include <benchmark/benchmark.h>
#include <sys/resource.h>
#include <zmq.hpp>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <map>
#include <thread>

#include <hindsight/subscriber.hpp>

#include "schemas/batch/batch_encoder.hpp"
#include "schemas/batch/ingest_protocol.hpp"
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

// A connection of its own, which sends a batch each frame. The library's Publisher polls on a thread, and a
// thousand of those would leave the recorder no share of a small machine.
class Player {
 public:
  Player(zmq::context_t& context, const std::string& endpoint, std::int64_t index)
      : socket_(context, zmq::socket_type::dealer),
        match_("m" + std::to_string(index / 10)),
        name_("p" + std::to_string(index)) {
    socket_.set(zmq::sockopt::linger, 0);
    socket_.set(zmq::sockopt::rcvtimeo, 60'000);
    socket_.connect(endpoint);
  }

  void play(int frame) {
    BatchEncoder encoder([&](const SealedBatch& batch) {
      socket_.send(zmq::buffer(ingest::encode(ingest::Offer{.id = ++sent_})), zmq::send_flags::sndmore);
      socket_.send(zmq::buffer(batch.bytes));
    });
    const auto write = [&](const EventBody& body) {
      encoder.add({++seq_, static_cast<std::uint64_t>(frame),
                   std::chrono::duration<double>(frame * kFrameLength).count(), body});
    };
    encoder.start(match_, name_, seq_);
    if (frame == 0) write(event::SourceStarted{});
    for (int press = 1; press <= kKeysPerFrame; ++press) {
      const auto key = static_cast<std::uint16_t>(frame * kKeysPerFrame + press);
      write(event::WindowOpened{key});
      write(event::WindowClosed{key});
      write(event::KeyCaughtUp{key});
    }
    if (frame == kFramesPlayed - 1) write(event::SourceStopped{});
    encoder.seal();
  }

  bool all_acknowledged() {
    for (zmq::message_t frame; sent_ != 0;) {
      if (!socket_.recv(frame)) return false;
      sent_ -= ingest::decode_answer(frame.to_string_view()).value().acknowledged.size();
    }
    return true;
  }

 private:
  zmq::socket_t socket_;
  std::string match_;
  std::string name_;
  Seq seq_ = 0;
  std::uint64_t sent_ = 0;
};

// False unless every batch was acknowledged.
bool play_everywhere(const std::string& endpoint, std::int64_t count) {
  zmq::context_t context(1, static_cast<int>(count));
  std::vector<Player> players;
  players.reserve(count);
  for (std::int64_t index = 0; index < count; ++index) players.emplace_back(context, endpoint, index);
  const auto start = std::chrono::steady_clock::now();
  for (int frame = 0; frame < kFramesPlayed; ++frame) {
    std::this_thread::sleep_until(start + frame * kFrameLength);
    for (Player& player : players) player.play(frame);
  }
  return std::ranges::all_of(players, &Player::all_acknowledged);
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

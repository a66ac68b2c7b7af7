// A million short matches, with retention, subscribers and restarts.

#include <zmq.hpp>

#include <atomic>
#include <csignal>
#include <future>

#include <hindsight/subscriber.hpp>

#include "replay/input/recording.hpp"
#include "schemas/batch/ingest_protocol.hpp"
#include "tests/benchmarks/comparison/product.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::comparison {
namespace {

constexpr std::uint64_t kMatches = 1'000'000;
constexpr double kMatchesASecond = 4000;

// One cast that a server confirms, in a batch from each side, played again and again under new names.
class ShortMatches {
 public:
  ShortMatches() {
    const std::string trace = HINDSIGHT_SOURCE_DIR "/tests/data/traces/legal-confirmed.jsonl";
    const replay::Recording recording({&trace, 1}, {});
    const auto match = recording.open(0);
    for (std::size_t source = 0; source < match->sources().size(); ++source) {
      BatchEncoder encoder([this](SealedBatch batch) { batches_.push_back(std::move(batch.bytes)); });
      encoder.start(name_of(0), match->sources()[source].text());
      for (const auto cursor = match->read(source); const Event* event = cursor->next(); ++events_)
        encoder.add(*event);
      encoder.seal();
    }
  }

  std::uint64_t events_each() const { return events_; }
  std::uint64_t batches_sent() const { return played_ * batches_.size(); }

  // Sends that many more by the clock, and gives each batch's seconds to its acknowledgement.
  std::vector<double> play(const std::string& endpoint, std::uint64_t matches, double matches_a_second) {
    constexpr std::size_t kMostUnanswered = 6000;
    zmq::socket_t socket(context_, zmq::socket_type::dealer);
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::immediate, true);
    socket.set(zmq::sockopt::sndhwm, 0);
    socket.connect(endpoint);
    zmq::pollitem_t item{socket.handle(), 0, ZMQ_POLLOUT, 0};
    zmq::poll(&item, 1, std::chrono::minutes(1));
    item.events = ZMQ_POLLIN;

    const std::size_t count = matches * batches_.size();
    const double interval = 1 / matches_a_second / static_cast<double>(batches_.size());
    std::vector<Clock::time_point> sent;
    std::vector<double> waits;
    for (const Clock::time_point start = Clock::now(); waits.size() < count;) {
      while (sent.size() < std::min(count, waits.size() + kMostUnanswered) &&
             static_cast<double>(sent.size()) * interval <= seconds_since(start)) {
        socket.send(zmq::buffer(ingest::encode(ingest::Offer{.id = sent.size()})), zmq::send_flags::sndmore);
        socket.send(zmq::buffer(batch_at(sent.size())));
        sent.push_back(Clock::now());
      }
      if (seconds_since(sent.back()) > 60) throw Error("a batch was never acknowledged");
      zmq::poll(&item, 1, std::chrono::milliseconds(1));
      for (zmq::message_t frame; socket.recv(frame, zmq::recv_flags::dontwait);) {
        const ingest::Answer answer = ingest::decode_answer(frame.to_string_view()).value();
        if (!answer.refused.empty()) throw Error("a batch was refused: {}", answer.refused.front().reason);
        for (const std::uint64_t id : answer.acknowledged) waits.push_back(seconds_since(sent.at(id)));
      }
    }
    played_ += matches;
    return waits;
  }

 private:
  // In no order, as a matchmaker's would be.
  static std::string name_of(std::uint64_t number) {
    return fmt::format("{:016x}", number * 0x9E3779B97F4A7C15U);
  }

  const std::string& batch_at(std::size_t index) {
    std::string& batch = batches_[index % batches_.size()];
    const std::string name = name_of(played_ + index / batches_.size());
    return batch.replace(wire::GetBatch(batch.data())->match()->c_str() - batch.data(), name.size(), name);
  }

  zmq::context_t context_;
  std::vector<std::string> batches_;
  std::uint64_t events_ = 0;
  std::uint64_t played_ = 0;
};

std::string milliseconds_text(double before, double after) {
  return fmt::format("{:.1f} to {:.1f} ms", 1e3 * before, 1e3 * after);
}

void measure_backlog(const Effort& effort) {
  const std::uint64_t count = effort.scaled(kMatches);
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  ShortMatches matches;
  print_title(fmt::format("Retention on a log of {} matches of {} events, while 200 more come each second",
                          count, matches.events_each()));
  test::RecorderProcess filling(log, {"--no-verify"});
  matches.play(filling.endpoint(), count, 1e9);
  filling.stop(SIGTERM);
  const auto slowest_until = [&](const std::string& age, const auto& is_done) {
    test::RecorderProcess recorder(log, {"--no-verify", "--max-age", age});
    const Clock::time_point start = Clock::now();
    double slowest = 0;
    while (!is_done(recorder, start))
      slowest = std::max(slowest, percentile(matches.play(recorder.endpoint(), 200, 200), 1));
    const double seconds = seconds_since(start);
    if (recorder.stop(SIGTERM) != 0) throw Error("the recorder failed: {}", recorder.process().err());
    return std::pair(slowest, seconds);
  };
  const double with_none_due = slowest_until("30d", [&](auto&, auto start) {
                                 return seconds_since(start) > 1 + 20 * effort.size;
                               }).first;
  print_bounded_row("The slowest acknowledgement, with none old enough", 1e3 * with_none_due, "ms", 100);
  // The recorder tells of its pruning once it has caught up.
  const auto [slowest, seconds] = slowest_until("1s", [](test::RecorderProcess& recorder, auto) {
    return recorder.process().err().find("pruned") != std::string::npos;
  });
  print_bounded_row("The same while all are pruned", 1e3 * slowest, "ms", 100);
  print_row("Pruning them all", fmt::format("{:.0f} s", seconds));
}

// Counts the batches that it is sent, pruned or not, until it is told how many there are and has had them
// all.
std::uint64_t follow(const std::string& endpoint, const std::atomic<std::uint64_t>& expected) {
  Subscriber subscriber({.endpoint = endpoint, .name = "archive", .findings = true});
  std::uint64_t batches = 0;
  for (Clock::time_point heard = Clock::now(); batches < expected && seconds_since(heard) < 60;) {
    const Message* message = subscriber.next(std::chrono::seconds(1));
    if (message == nullptr) continue;
    heard = Clock::now();
    if (message->kind != Message::Kind::events && message->kind != Message::Kind::pruned) continue;
    if (++batches % 10'000 == 0) subscriber.acknowledge(std::chrono::seconds(1));
  }
  return batches;
}

struct Stretch {
  double slow_acknowledgement = 0;
  double slowest_acknowledgement = 0;
  double peak_mebibytes = 0;
  double descriptors = 0;
  double disk_bytes = 0;
};

void measure_soak_run(const Effort& effort) {
  constexpr std::size_t kStretches = 10;
  const std::uint64_t each = effort.scaled(kMatches / kStretches);
  print_title(
      fmt::format("A soak of {} such matches, {} a second, pruned after 10 s, with two subscribers and three "
                  "restarts: from 30% to 90% of the way, between two of those",
                  each * kStretches, kMatchesASecond));
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  test::RecorderProcess recorder(log, {"--max-age", "10s"});
  const test::Running findings({"subscribe", recorder.endpoint(), "--findings"});
  std::atomic<std::uint64_t> expected = std::numeric_limits<std::uint64_t>::max();
  auto followed = std::async(std::launch::async, follow, recorder.endpoint(), std::cref(expected));
  ShortMatches matches;
  std::vector<Stretch> stretches;
  while (stretches.size() < kStretches) {
    const std::vector<double> waits = matches.play(recorder.endpoint(), each, kMatchesASecond);
    const pid_t process = recorder.process()->id();
    stretches.push_back({percentile(waits, 0.99), percentile(waits, 1), test::peak_mebibytes(process),
                         static_cast<double>(test::open_files(process).size()), bytes_on_disk(log)});
    if (stretches.size() > 2 && stretches.size() != 9) continue;
    recorder.stop(stretches.size() == 1 ? SIGTERM : SIGKILL);
    recorder.start();
  }
  expected = matches.batches_sent();
  if (const std::uint64_t got = followed.get(); got != expected)
    throw Error("a subscriber got {} of {} batches", got, expected.load());

  const Stretch& early = stretches[2];
  const Stretch& late = stretches[8];
  print_row("The recorder's most memory",
            fmt::format("{:.0f} to {:.0f} MiB", early.peak_mebibytes, late.peak_mebibytes),
            Target::at_most(late.peak_mebibytes / early.peak_mebibytes, 1.25));
  print_row("Its open descriptors", fmt::format("{} to {}", early.descriptors, late.descriptors),
            late.descriptors / early.descriptors);
  print_row("An acknowledgement, 99th percentile",
            milliseconds_text(early.slow_acknowledgement, late.slow_acknowledgement),
            late.slow_acknowledgement / early.slow_acknowledgement);
  print_bounded_row(
      "The slowest of the whole run, restarts included",
      1e3 * std::ranges::max(stretches, {}, &Stretch::slowest_acknowledgement).slowest_acknowledgement, "ms",
      100);
  const double growth = (late.disk_bytes - early.disk_bytes) / static_cast<double>(6 * each);
  print_row("The disk's growth for each match of two batches", fmt::format("{:.0f} bytes", growth));
}

}  // namespace

void measure_soak(const Effort& effort) {
  measure_backlog(effort);
  measure_soak_run(effort);
}

}  // namespace hindsight::comparison

// From sending a batch to its acknowledgement, under a steady load.

#include <zmq.hpp>

#include <future>

#include "schemas/batch/ingest_protocol.hpp"
#include "tests/benchmarks/comparison/product.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/support/program.hpp"

namespace hindsight::comparison {
namespace {

constexpr double kEventsASecond = 100'000;

// Batches go out by the clock, whether or not earlier ones have been answered.
std::vector<double> seconds_to_acknowledge(const std::string& endpoint, const Workload& workload,
                                           double duration) {
  const double interval =
      static_cast<double>(workload.events) / static_cast<double>(workload.batches.size()) / kEventsASecond;
  const std::size_t count =
      std::min(workload.batches.size(), 1 + static_cast<std::size_t>(duration / interval));
  zmq::context_t context;
  zmq::socket_t socket(context, zmq::socket_type::dealer);
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::immediate, true);
  socket.connect(endpoint);
  zmq::pollitem_t item{socket.handle(), 0, ZMQ_POLLOUT, 0};
  zmq::poll(&item, 1, std::chrono::minutes(1));
  item.events = ZMQ_POLLIN;

  std::vector<Clock::time_point> sent;
  std::vector<double> waits;
  for (const Clock::time_point start = Clock::now(); waits.size() < count;) {
    if (seconds_since(start) > duration + 60) throw Error("a batch was never acknowledged");
    while (sent.size() < count && static_cast<double>(sent.size()) * interval <= seconds_since(start)) {
      const std::size_t id = sent.size();
      sent.push_back(Clock::now());
      socket.send(zmq::buffer(ingest::encode(ingest::Offer{.id = id})), zmq::send_flags::sndmore);
      socket.send(zmq::buffer(workload.batches[id]));
    }
    zmq::poll(&item, 1, std::chrono::milliseconds(1));
    for (zmq::message_t frame; socket.recv(frame, zmq::recv_flags::dontwait);) {
      const ingest::Answer answer = ingest::decode_answer(frame.to_string_view()).value();
      for (const std::uint64_t id : answer.acknowledged) waits.push_back(seconds_since(sent.at(id)));
    }
  }
  return waits;
}

}  // namespace

void measure_latency(const Effort& effort) {
  print_title("From sending a batch to its acknowledgement at 100,000 events/s, against a sync of the disk");
  for (const Play& play : {effort.large_batches(), effort.small_batches()}) {
    const Workload workload(play);
    std::vector<double> middles;
    std::vector<double> tails;
    std::vector<double> syncs;
    std::vector<double> slowest_findings;
    for (int run = 0; run < effort.runs; ++run) {
      const TemporaryDirectory scratch;
      const test::RecorderProcess recorder(scratch / "log");
      const double duration = 6 * effort.size;
      auto finding = std::async(std::launch::async, seconds_to_finding, recorder.endpoint(), duration);
      const std::vector<double> waits = seconds_to_acknowledge(recorder.endpoint(), workload, duration);
      slowest_findings.push_back(percentile(finding.get(), 1));
      middles.push_back(median(waits));
      tails.push_back(percentile(waits, 0.99));
      syncs.push_back(disk_sync_seconds(effort));
    }
    const auto print_wait = [&](std::string_view which, double seconds, double bound) {
      print_row(fmt::format("Batches of {}, {}", play.batch_events, which),
                fmt::format("{:.2f} ms", 1e3 * seconds), Target::at_most(seconds / median(syncs), bound));
    };
    print_wait("median", median(middles), 5);
    print_wait("99th percentile", median(tails), 25);
    print_bounded_row("Meanwhile, a bad event to its finding at a subscriber, at worst",
                      1e3 * median(slowest_findings), "ms", 1000);
  }
}

}  // namespace hindsight::comparison

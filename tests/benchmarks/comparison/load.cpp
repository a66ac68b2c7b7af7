#include "tests/benchmarks/comparison/load.hpp"

#include <sys/resource.h>
#include <zmq.hpp>

#include <deque>
#include <map>
#include <thread>

#include "schemas/batch/ingest_protocol.hpp"
#include "tests/benchmarks/comparison/table.hpp"

namespace hindsight::comparison {
namespace {

class Connections {
 public:
  Connections(const std::string& endpoint, const Load& load)
      : context_(1, static_cast<int>(load.connections) + 1) {
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
    for (std::size_t index = 0; index < load.connections; ++index) {
      zmq::socket_t& socket = links_.emplace_back(Link{{context_, zmq::socket_type::dealer}}).socket;
      socket.set(zmq::sockopt::linger, 0);
      socket.set(zmq::sockopt::immediate, true);
      socket.set(zmq::sockopt::sndhwm, 0);
      socket.set(zmq::sockopt::rcvtimeo, 60'000);
      load.keys.apply_to(socket.handle());
      socket.connect(endpoint);
      zmq::pollitem_t item{socket.handle(), 0, ZMQ_POLLOUT, 0};
      zmq::poll(&item, 1, std::chrono::minutes(1));
    }
  }

  void send(std::size_t connection, const std::string& batch) {
    Link& link = links_[connection];
    link.socket.send(zmq::buffer(ingest::encode(ingest::Offer{.id = ++link.sent})), zmq::send_flags::sndmore);
    link.socket.send(zmq::buffer(batch));
    in_flight_.push_back({&link, link.sent, batch.size()});
    bytes_ += batch.size();
    await_answers(kBytesInFlight);
  }

  // Until no more than that is in flight. It waits for the oldest batch alone, which spares polling.
  void await_answers(std::size_t most_bytes) {
    for (; bytes_ > most_bytes; in_flight_.pop_front()) {
      const auto& [link, number, bytes] = in_flight_.front();
      while (link->acknowledged < number) {
        zmq::message_t frame;
        if (!link->socket.recv(frame)) throw Error("a batch was never acknowledged");
        const ingest::Answer answer = ingest::decode_answer(frame.to_string_view()).value();
        if (!answer.refused.empty()) throw Error("a batch was refused: {}", answer.refused.front().reason);
        link->acknowledged += answer.acknowledged.size();
      }
      bytes_ -= bytes;
    }
  }

 private:
  struct Link {
    zmq::socket_t socket;
    std::uint64_t sent = 0;
    std::uint64_t acknowledged = 0;
  };
  struct Sent {
    Link* link;
    std::uint64_t number;
    std::size_t bytes;
  };

  zmq::context_t context_;
  std::deque<Link> links_;
  std::deque<Sent> in_flight_;
  std::size_t bytes_ = 0;
};

// For each batch. The sources take the connections in turn.
std::vector<std::size_t> connections_of(const Workload& workload, std::size_t connections) {
  std::vector<std::size_t> chosen(workload.batches.size());
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> numbers;
  for (std::size_t index = 0; index < chosen.size() && connections > 1; ++index) {
    const wire::Batch& batch = *wire::GetBatch(workload.batches[index].data());
    const std::pair source(batch.match()->string_view(), batch.source()->string_view());
    chosen[index] = numbers.try_emplace(source, numbers.size()).first->second % connections;
  }
  return chosen;
}

}  // namespace

double seconds_to_send(const std::string& endpoint, const Workload& workload, const Load& load) {
  constexpr std::size_t kBatchesBetweenPauses = 100;
  const std::vector<std::size_t> chosen = connections_of(workload, load.connections);
  const double events_a_batch = static_cast<double>(workload.events) / static_cast<double>(chosen.size());
  Connections connections(endpoint, load);
  const Clock::time_point start = Clock::now();
  std::string batch;
  for (std::size_t sent = 0; sent < load.rounds * chosen.size(); ++sent) {
    if (load.events_a_second && sent % kBatchesBetweenPauses == 0) {
      std::this_thread::sleep_until(
          start +
          std::chrono::duration<double>(static_cast<double>(sent) * events_a_batch / *load.events_a_second));
    }
    batch = workload.batches[sent % chosen.size()];
    if (sent >= chosen.size()) move_to_round(batch, static_cast<int>(sent / chosen.size()));
    connections.send(chosen[sent % chosen.size()], batch);
  }
  connections.await_answers(0);
  return seconds_since(start);
}

}  // namespace hindsight::comparison

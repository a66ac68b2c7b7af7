// A recorder with more connections than descriptors.
//
// No test here may let a process use its last descriptors. UBSan opens a pipe to check a virtual call, and if
// it cannot, it ends the process for an "invalid vptr".

#include <arpa/inet.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zmq.hpp>

#include <latch>
#include <mutex>
#include <thread>

#include "services/net/listen/connection_cap.hpp"
#include "tests/services/feed/live_recorder.hpp"

namespace hindsight::test {
namespace {

TEST(Descriptors, ConnectionsPastTheLimitAreRefusedWithAReasonAndTheLogKeepsItsOwn) {
  constexpr rlim_t kLimit = 200;
  LiveRecorder recorder;
  Running& running = recorder.process.process();
  const pid_t process = running->id();
  Subscriber subscriber = recorder.subscribe();
  recorder.send(note_batches("m", "a", 1, 1, 1));
  ASSERT_EQ(next_seqs(subscriber, 1), seq_range(1, 1));
  const rlimit limit{kLimit, kLimit};
  ASSERT_EQ(::prlimit(process, RLIMIT_NOFILE, &limit, nullptr), 0);

  // However fast they are accepted, they reach only halfway into the quarter that is kept for the log.
  const std::size_t connections = kLimit * 7 / 8 - open_files(process).size();
  zmq::context_t context;
  std::vector<zmq::socket_t> crowd;
  while (crowd.size() < connections) {
    zmq::socket_t& socket = crowd.emplace_back(context, zmq::socket_type::dealer);
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::reconnect_ivl, -1);
    socket.connect(recorder.process.endpoint());
  }
  ASSERT_TRUE(eventually([&] {
    return running.err().find("the limit on open files is 200") != std::string::npos;
  })) << running.err();
  EXPECT_TRUE(eventually([&] { return open_files(process).size() <= kLimit * 3 / 4 + 5; }));
  crowd.clear();
  ASSERT_TRUE(eventually([&] { return open_files(process).size() < kLimit / 2; }));
  recorder.send(note_batches("m", "a", 2, 4, 3));
  EXPECT_EQ(next_seqs(subscriber, 3), seq_range(2, 4));
}

// Holds up whoever logs, as a busy machine may hold up any thread.
class StalledSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  std::latch go_on{1};

 private:
  void sink_it_(const spdlog::details::log_msg& /*message*/) override { go_on.wait(); }
  void flush_() override {}
};

// In this process, where the thread that refuses connections can be held up.
class Burst : public testing::Test {
 protected:
  static constexpr int kLimit = 4096;
  static constexpr int kKept = 1024;
  static constexpr int kConnections = 1500;

  void SetUp() override {
    ::getrlimit(RLIMIT_NOFILE, &usual_);
    if (usual_.rlim_max < kLimit + kConnections) GTEST_SKIP() << "the hard limit on open files is too low";
    set_limit(usual_.rlim_max);
    // The clients' ends lie above the limit, so that only the listener's count against it.
    while (clients.size() < kConnections) {
      const int low = ::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
      clients.push_back(::fcntl(low, F_DUPFD_CLOEXEC, kLimit));
      ::close(low);
    }
    set_limit(kLimit);
    spdlog::set_default_logger(std::make_shared<spdlog::logger>("stalled", sink));
  }

  void TearDown() override {
    for (const int descriptor : clients) ::close(descriptor);
    for (const int descriptor : fillers_) ::close(descriptor);
    set_limit(usual_.rlim_cur);
    spdlog::set_default_logger(usual_logger_);
  }

  void use_all_but_the_kept() {
    while (lowest_free() < kLimit - kKept) fillers_.push_back(::dup(STDERR_FILENO));
  }

  // It is kLimit if none is free.
  static int lowest_free() {
    const int descriptor = ::dup(STDERR_FILENO);
    ::close(descriptor);
    return descriptor < 0 ? kLimit : descriptor;
  }

  std::shared_ptr<StalledSink> sink = std::make_shared<StalledSink>();
  std::vector<int> clients;

 private:
  void set_limit(rlim_t soft) const {
    const rlimit limit{soft, usual_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &limit);
  }

  rlimit usual_{};
  std::shared_ptr<spdlog::logger> usual_logger_ = spdlog::default_logger();
  std::vector<int> fillers_;
};

TEST_F(Burst, IsNotAcceptedFasterThanItIsRefused) {
  zmq::context_t context;
  zmq::socket_t listener(context, zmq::socket_type::router);
  net::ListenerMetrics unwatched;
  const net::ConnectionCap cap(context, listener, unwatched);
  listener.set(zmq::sockopt::linger, 0);
  listener.set(zmq::sockopt::backlog, kConnections);
  listener.bind("tcp://127.0.0.1:*");
  const std::string endpoint = listener.get(zmq::sockopt::last_endpoint);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons(static_cast<std::uint16_t>(std::stoi(endpoint.substr(endpoint.rfind(':') + 1))));
  use_all_but_the_kept();

  for (const int client : clients)
    std::ignore = ::connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  EXPECT_TRUE(eventually([] { return lowest_free() > kLimit - 100; }));
  // Nothing shows that accepting has stopped. A pause that is too short can only let a fault pass.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  EXPECT_LT(lowest_free(), kLimit - 10);
  sink->go_on.count_down();
}

}  // namespace
}  // namespace hindsight::test

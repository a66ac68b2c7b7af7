#include <gmock/gmock.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include <hindsight/publisher.hpp>

#include "storage/log/log_writer.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using namespace std::chrono_literals;

// Publishes through socat, so that killing that cuts the connection and leaves both ends running.
TEST(Faults, KilledRecordersAndCutConnectionsUnderLoadLoseNothing) {
  const TemporaryDirectory scratch;
  RecorderProcess recorder(scratch / "log");
  const std::string socket = scratch / "relay";
  const std::vector<std::string> relay_command{"socat", "UNIX-LISTEN:" + socket + ",unlink-early",
                                               "TCP:" + recorder.endpoint().substr(6)};
  std::optional<ChildProcess> relay;
  relay.emplace(relay_command, File::temporary().descriptor());
  // socat serves one connection, and a publisher that has waited long makes a new one.
  const auto keep_relaying = [&] {
    siginfo_t ended{};
    ::waitid(P_PID, relay->id(), &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid != 0) relay.emplace(relay_command, File::temporary().descriptor());
  };
  const auto publisher = Publisher::create({.endpoints = {"ipc://" + socket},
                                            .max_batch_age = 1ms,
                                            .source_buffer_bytes = std::size_t{64} << 20U});
  const auto source = publisher->open_source({.match = "m"});
  std::mt19937 random(1);
  Seq written = 1;
  for (int fault = 0; fault < rounds_from("HINDSIGHT_KILLS", 8); ++fault) {
    const std::uint64_t enough = publisher->stats().acknowledged_batches + 1 + random() % 5;
    ASSERT_TRUE(eventually([&] {
      for (int note = 0; note < 50; ++note, ++written) source->write(event::Note{"under load"});
      keep_relaying();
      return publisher->stats().acknowledged_batches >= enough;
    }));
    if (random() % 2 == 0) {
      recorder.stop(SIGKILL);
      recorder.start();
    }
    relay.emplace(relay_command, File::temporary().descriptor());
  }
  ASSERT_TRUE(eventually([&] { return keep_relaying(), static_cast<bool>(publisher->flush(1s)); }));
  recorder.stop(SIGKILL);
  EXPECT_EQ(stored_seqs(scratch / "log", "m", source->name()), seq_range(1, written));
  EXPECT_EQ(run_hindsight({"audit", "verify", scratch / "log"}).status, 0);
}

TEST(Faults, VerifyBesideAWriterThatFlushesAndCompactsSeesNoDamage) {
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  storage::LogWriter writer(log, {.repack_bytes = 500});
  std::atomic<Seq> committed = 0;
  std::atomic<bool> stopping = false;
  std::thread writing([&] {
    for (Seq batch = 0; !stopping; ++batch) {
      writer.store(notes("m", "a", committed + 1, committed + 5).bytes);
      writer.commit();
      committed += 5;
      // Pruning another match flushes the tables and compacts them.
      if (batch % 16 != 0) continue;
      writer.store(notes("other", "a", batch + 1, batch + 1).bytes);
      prune_sources(writer, {writer.view().find_source("other", "a").value()});
      writer.reclaim_space();
    }
  });
  EXPECT_TRUE(eventually([&] { return committed > 0; }));
  for (int run = 0; run < rounds_from("HINDSIGHT_READS", 15); ++run) {
    const Seq at_least = committed;
    const Ran ran = run_hindsight({"verify", log, "--match", "m", "--format", "json"});
    EXPECT_THAT(ran.out, testing::HasSubstr(R"("findings":[])")) << ran.err;
    const std::size_t count = ran.out.find("\"events\":");
    EXPECT_GE(count == std::string::npos ? 0 : std::stoull(ran.out.substr(count + 9)), at_least);
  }
  stopping = true;
  writing.join();
}

}  // namespace
}  // namespace hindsight::test

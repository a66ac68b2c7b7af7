#include <gmock/gmock.h>

#include <csignal>

#include "storage/log/log_reader.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;

TEST(Playing, TheDemoVerifiesACorrectMatchAndFindsThePlantedBug) {
  const Ran ran = run_hindsight({"demo"});
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_THAT(ran.out, testing::ContainsRegex("clean: 0 errors and 0 warnings.*error\\[missing-rollback\\]"));
}

TEST(Playing, ARecorderThatIsNeverReachedCostsEachProcessOneLine) {
  const TemporaryDirectory scratch;
  const std::string nowhere = "ipc://" + (scratch / "none");
  Running server({"server", "--record", nowhere, "--clients", "1", "--seconds", "0.5"});
  Running client({"client", "--connect", server->read_endpoint(), "--record", nowhere});
  for (Running* process : {&client, &server}) {
    EXPECT_EQ((*process)->wait(), 2);
    EXPECT_EQ(process->err(),
              "error: the match was not recorded in full: nothing answers at " + nowhere + "\n");
  }
}

TEST(Playing, ARecorderKilledInMidMatchLosesAndRepeatsNothing) {
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  RecorderProcess recorder(log);
  Running server({"server", "--listen", "tcp://127.0.0.1:*", "--record", recorder.endpoint(), "--match", "m",
                  "--clients", "2", "--seconds", "4"});
  const std::string endpoint = server->read_endpoint();
  Running alice({"client", "--connect", endpoint, "--record", recorder.endpoint(), "--name", "alice"});
  Running bob(
      {"client", "--connect", endpoint, "--record", recorder.endpoint(), "--name", "bob", "--loss", "0.1"});
  ASSERT_TRUE(eventually([&] { return storage::LogReader(log).view().size() > 15; }));
  EXPECT_EQ(recorder.stop(SIGKILL), 128 + SIGKILL);
  ASSERT_TRUE(eventually([&] { return !(server.err() + alice.err() + bob.err()).empty(); }));
  recorder.start();
  for (Running* player : {&alice, &bob, &server}) EXPECT_EQ((*player)->wait(), 0) << player->err();
  EXPECT_EQ(recorder.stop(SIGTERM), 0);

  const storage::LogReader reader(log);
  EXPECT_EQ(reader.view().sources("m").size(), 3);
  for (const storage::StoredSource& source : reader.view().sources("m")) {
    EXPECT_EQ(stored_seqs(log, "m", source.name), seq_range(1, reader.view().last_seq(source.id)));
  }
  EXPECT_THAT(run_hindsight({"verify", log}).out, HasSubstr("clean: 0 errors"));
  EXPECT_EQ(run_hindsight({"audit", "verify", log}).status, 0);
}

}  // namespace
}  // namespace hindsight::test

// Pruning and holding in a cluster, where a log can be made again from its stream.

#include <httplib.h>

#include <csignal>
#include <filesystem>

#include "services/cluster/nats.hpp"
#include "tests/services/cluster/cluster_fixture.hpp"
#include "tests/support/erasable.hpp"

namespace hindsight::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Every match is in the one partition.
class Ledger : public Cluster {
 protected:
  void start(std::size_t servers = 1) {
    if (!nats) start_nats(servers);
    gateway = start_gateway(0);
    worker = start_worker(own);
  }

  // Each is one batch, and the worker has it when this returns.
  void play(const std::string& player, const std::string& match = "m") const {
    ASSERT_EQ(cluster::partition_of(match, 2), own);
    ASSERT_EQ(run_hindsight({"publish", "-", "--to", gateway}, erasable_trace(match, player)).status, 0);
    await_worker();
  }

  void await_worker() const {
    ASSERT_TRUE(eventually([this] { return testing::Value(status(), HasSubstr(R"(true,"lag":0})")); }))
        << status() << workers.at(own)->err();
  }

  // From an empty directory, or else from that backup.
  void rebuild(const std::string& backup = {}, std::vector<std::string> flags = {}) {
    workers.at(own).reset();
    std::filesystem::remove_all(log(own));
    if (!backup.empty()) std::filesystem::rename(backup, log(own));
    worker = start_worker(own, std::move(flags));
  }

  // All events, once those of that player are among them.
  std::string events_through(const std::string& player) const {
    std::string events;
    EXPECT_TRUE(eventually([&] {
      events = run_hindsight({"subscribe", worker, "--no-follow"}).out;
      return testing::Value(events, HasSubstr("secret-" + player));
    })) << workers.at(own)->err();
    return events;
  }

  std::string other_match() const {
    std::string name = "n";
    while (cluster::partition_of(name, 2) != own) name += 'n';
    return name;
  }

  Ran prune(const std::string& source) const {
    return run_hindsight({"prune", log(own), "--source", source});
  }

  std::string gateway;
  std::string worker;
  cluster::NatsOptions options() const { return {.urls = {nats->urls()}}; }
};

TEST_F(Ledger, AnErasedSourceLeavesTheStreamAndNoRebuildBringsItBack) {
  start();
  // Its batch is first in the stream, and repeats of it are in the middle and last.
  for (const char* player : {"alice", "bob", "alice", "carol", "alice"}) play(player);
  ASSERT_TRUE(is_on_disk(nats->store(0), "secret-alice"));
  const Ran pruned = prune("alice");
  EXPECT_EQ(pruned.status, 0) << pruned.err;
  EXPECT_THAT(pruned.out, HasSubstr("erased 3 batches from the stream"));
  EXPECT_FALSE(is_on_disk(nats->store(0), "secret-alice"));
  EXPECT_FALSE(is_on_disk(log(own), "secret-alice"));

  worker = start_worker(own);
  await_worker();
  EXPECT_THAT(workers.at(own)->err(), Not(HasSubstr("lost")));
  rebuild();
  EXPECT_THAT(events_through("carol"), HasSubstr("secret-bob"));
  play("alice");
  play("dave");
  EXPECT_THAT(events_through("dave"), Not(HasSubstr("secret-alice")));
  EXPECT_FALSE(is_on_disk(log(own), "secret-alice"));
  EXPECT_THAT(workers.at(own)->err(), Not(testing::AnyOf(HasSubstr("lost"), HasSubstr("checked"))));
  EXPECT_THAT(run_hindsight({"verify", log(own)}).out, HasSubstr("alice~1f was pruned"));
  EXPECT_THAT(run_hindsight({"audit", "verify", log(own)}).out,
              HasSubstr("9 events, and 3 more were pruned"));
}

TEST_F(Ledger, AStreamOfTheFirstReleaseKeepsItsBatchesAndNoWorkerStoresThem) {
  start_nats(1);
  const std::string name = cluster::stream_name(options(), own);
  const std::string subject = cluster::batch_subject(options(), own);
  const char* subjects = subject.c_str();
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = name.c_str();
  config.Description = "hindsight 1 partitions 2 id 0123";
  config.Subjects = &subjects;
  config.SubjectsLen = 1;
  config.DenyDelete = true;
  ASSERT_EQ(js_AddStream(nullptr, cluster::Nats(options()).jetstream(), &config, nullptr, nullptr), NATS_OK);
  start();
  for (const char* player : {"alice", "bob"}) play(player);
  const Ran pruned = prune("alice");
  EXPECT_EQ(pruned.status, 3);
  EXPECT_THAT(pruned.err, HasSubstr("keeps 1 of these batches"));
  rebuild();
  EXPECT_THAT(events_through("bob"), Not(HasSubstr("secret-alice")));
  EXPECT_FALSE(is_on_disk(log(own), "secret-alice"));
  EXPECT_EQ(workers.at(own)->err(), "");
}

TEST_F(Ledger, ARestoredBackupLosesWhatWasPrunedSinceOnReplicatedStreams) {
  start(3);
  for (const char* player : {"alice", "bob"}) play(player);
  ASSERT_THAT(run_hindsight({"subscribe", worker, "--no-follow", "--findings"}).out,
              HasSubstr("secret-alice"));
  ASSERT_EQ(run_hindsight({"backup", log(own), "--to", scratch / "copy"}).status, 0);
  play("carol");
  for (const char* player : {"alice", "carol"}) ASSERT_EQ(prune(player).status, 0);
  play("dave");
  rebuild(scratch / "copy");
  EXPECT_THAT(events_through("dave"),
              AllOf(HasSubstr("secret-bob"), Not(HasSubstr("secret-alice")), Not(HasSubstr("secret-carol"))));
  EXPECT_TRUE(eventually([this] { return !is_on_disk(log(own), "secret-alice"); }));
}

TEST_F(Ledger, WhatAgedOutStaysOutOfARebuildAndAHoldComesBack) {
  start();
  play("alice");
  play("bob", other_match());
  ASSERT_EQ(run_hindsight({"hold", "place", log(own), "--match", "m", "--reason", "appeal"}).status, 0);
  rebuild({}, {"--max-age", "1s"});
  EXPECT_THAT(run_hindsight({"hold", "list", log(own)}).out, HasSubstr("appeal"));
  ASSERT_TRUE(
      eventually([this] { return testing::Value(workers.at(own)->err(), HasSubstr("pruned 1 match")); }));
  ASSERT_EQ(run_hindsight({"hold", "place", log(own), "--match", "m"}).status, 0);
  play("carol");
  rebuild();
  EXPECT_THAT(events_through("carol"), AllOf(HasSubstr("secret-alice"), Not(HasSubstr("secret-bob"))));
  ASSERT_EQ(run_hindsight({"hold", "release", log(own), "--match", "m"}).status, 0);
  rebuild();
  EXPECT_EQ(run_hindsight({"hold", "list", log(own)}).out, "no match is held\n");
}

TEST_F(Ledger, APrunedBackupCostsAHeldMatchNothingThatARebuildCannotGetBack) {
  start();
  play("alice");
  play("alice", other_match());
  ASSERT_EQ(run_hindsight({"backup", log(own), "--to", scratch / "copy"}).status, 0);
  ASSERT_EQ(run_hindsight({"hold", "place", log(own), "--match", "m"}).status, 0);
  ASSERT_EQ(run_hindsight({"prune", scratch / "copy", "--source", "alice"}).status, 0);
  rebuild(scratch / "copy");
  EXPECT_THAT(workers.at(own)->err(),
              AllOf(HasSubstr(R"(lacks events of match "m")"), HasSubstr("a rebuild")));
  ASSERT_TRUE(eventually([this] { return !is_on_disk(nats->store(0), secret_of(other_match(), "alice")); }));
  play("bob");
  rebuild();
  EXPECT_THAT(events_through("bob"),
              AllOf(HasSubstr(secret_of("m", "alice")), Not(HasSubstr(secret_of(other_match(), "alice")))));
}

TEST_F(Ledger, OnlyAReleaseEndsAHoldAndNotTheLossOfItsFile) {
  start();
  play("alice");
  play("bob", other_match());
  const auto holds = [this] { return run_hindsight({"hold", "list", log(own)}).out; };
  ASSERT_EQ(run_hindsight({"hold", "place", log(own), "--match", "m", "--reason", "appeal"}).status, 0);
  workers.at(own).reset();
  std::filesystem::remove(log(own) + "/HOLDS");
  EXPECT_THAT(prune("alice").err, HasSubstr("HOLDS is missing"));
  EXPECT_EQ(run_hindsight({"hold", "place", log(own), "--match", other_match()}).status, 2);
  start_worker(own);
  EXPECT_THAT(holds(), HasSubstr("appeal"));
  std::filesystem::remove(log(own) + "/HOLDS");
  ASSERT_TRUE(eventually([&] { return testing::Value(holds(), HasSubstr("appeal")); }));
  rebuild();
  ASSERT_EQ(run_hindsight({"hold", "release", log(own), "--match", "m"}).status, 0);
  EXPECT_THAT(workers.at(own)->err(), HasSubstr(R"(the hold on match "m" was released)"));
}

TEST_F(Ledger, DamagedHoldsStopPruningAndNotTheWorker) {
  start();
  play("alice");
  ASSERT_EQ(run_hindsight({"backup", log(own), "--to", scratch / "copy"}).status, 0);
  ASSERT_EQ(run_hindsight({"hold", "place", log(own), "--match", "m", "--reason", "appeal"}).status, 0);
  write_file(scratch / "copy/HOLDS", "");
  rebuild(scratch / "copy");
  play("bob");
  EXPECT_THAT(events_through("bob"), HasSubstr("secret-alice"));
  EXPECT_THAT(workers.at(own)->err(), HasSubstr("HOLDS is damaged"));
  EXPECT_EQ(prune("alice").status, 2);
  std::filesystem::remove(log(own) + "/HOLDS");
  EXPECT_TRUE(eventually(
      [this] { return testing::Value(run_hindsight({"hold", "list", log(own)}).out, HasSubstr("appeal")); }));
}

TEST_F(Ledger, ALabelCannotEraseWhatAgedOutOfTheLogAndSaysSo) {
  start();
  play("bob");
  rebuild({}, {"--max-age", "1s"});
  ASSERT_TRUE(
      eventually([this] { return testing::Value(workers.at(own)->err(), HasSubstr("pruned 1 match")); }));
  const Ran pruned = run_hindsight({"prune", log(own), "--label", "player=bob"});
  EXPECT_EQ(pruned.status, 3);
  EXPECT_THAT(pruned.err,
              AllOf(HasSubstr("cannot be checked"), HasSubstr("--source"), Not(HasSubstr("no such"))));
  EXPECT_THAT(prune("bob").out, HasSubstr("erased 1 batch from"));
}

TEST_F(Ledger, AServerThatDoesNotAnswerIsGivenAsTheCause) {
  start_nats(1);
  const cluster::Nats client(options());
  nats->process(0).signal(SIGSTOP);
  jsPubOptions brief;
  jsPubOptions_Init(&brief);
  brief.MaxWait = 50;
  natsStatus status = NATS_OK;
  EXPECT_TRUE(eventually([&] {
    status = js_Publish(nullptr, client.jetstream(), "nowhere", "x", 1, &brief, nullptr);
    return status == NATS_TIMEOUT;
  }));
  EXPECT_THAT([status] { cluster::check_nats(status, "write"); },
              testing::ThrowsMessage<Error>(HasSubstr("cannot write: Timeout")));
  nats->process(0).signal(SIGCONT);
}

TEST_F(Ledger, AStoppedWorkerErasesWhatWasPrunedOnceItIsStarted) {
  start();
  play("alice");
  workers.at(own).reset();
  EXPECT_THAT(prune("alice").err, HasSubstr("until the worker is started"));
  start_worker(own);
  EXPECT_TRUE(eventually([this] { return !is_on_disk(nats->store(0), "secret-alice"); }));
}

TEST_F(Ledger, PruningFailsWhileNatsIsAwayAndIsFinishedWhenItIsBack) {
  start();
  play("alice");
  nats->process(0).signal(SIGINT);
  nats->process(0).wait();
  const Ran pruned = prune("alice");
  EXPECT_EQ(pruned.status, 2);
  EXPECT_THAT(pruned.err, HasSubstr("is not finished"));
  nats->start(0);
  EXPECT_TRUE(eventually([this] { return !is_on_disk(nats->store(0), "secret-alice"); }));
}

TEST_F(Ledger, TheManualsAccountsAllowAllThatIsNeededAndNoMore) {
  const std::string manual = read_file(HINDSIGHT_SOURCE_DIR "/docs/cluster.md");
  const std::size_t first = manual.find("# accounts.conf");
  const std::string accounts = manual.substr(first, manual.find("```", first) - first);
  start_nats(1, {"--config",
                 write_file(scratch / "accounts.conf",
                            "GATEWAY_PASSWORD: a\nWORKER_PASSWORD: b\nMONITOR_PASSWORD: c\n" + accounts)});
  const auto log_in = [this](const std::string& user, const std::string& password) {
    const std::string file = write_file(scratch / user, user + ":" + password);
    std::filesystem::permissions(file,
                                 std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    common = {"--nats", nats->urls(), "--nats-credentials", file};
  };
  log_in("gateway", "a");
  gateway = start_gateway(0);
  log_in("worker", "b");
  worker = start_worker(own);
  log_in("monitor", "c");
  for (const char* player : {"alice", "bob"}) play(player);
  EXPECT_THAT(prune("alice").out, HasSubstr("erased 1 batch from"));
  log_in("worker", "b");
  rebuild();
  EXPECT_THAT(events_through("bob"), Not(HasSubstr("secret-alice")));
  const std::string server_log = nats->store(0) + ".log";
  EXPECT_THAT(read_file(server_log), Not(HasSubstr("Violation")));

  const cluster::Nats forger({.urls = {nats->urls()}, .credentials_file = scratch / "worker"});
  natsConnection_PublishString(forger.connection(), cluster::batch_subject(options(), own).c_str(), "forged");
  EXPECT_TRUE(
      eventually([&] { return testing::Value(read_file(server_log), HasSubstr("Publish Violation")); }));
}

TEST_F(Ledger, AHoleThatNoPruningMadeIsALoss) {
  start();
  for (const char* player : {"alice", "bob", "carol"}) play(player);
  ASSERT_EQ(js_DeleteMsg(cluster::Nats(options()).jetstream(), cluster::stream_name(options(), own).c_str(),
                         2, nullptr, nullptr),
            NATS_OK);
  rebuild();
  EXPECT_EQ((*workers.at(own))->wait(), 2);
  EXPECT_THAT(workers.at(own)->err(), HasSubstr("has lost batch 2"));
  worker = start_worker(own, {"--skip-lost", "--metrics", "127.0.0.1:*"});
  EXPECT_THAT(events_through("carol"), HasSubstr("secret-alice"));
  httplib::Client metrics((*workers.at(own))->read_line()->substr(std::string_view("metrics on ").size()));
  EXPECT_TRUE(eventually([&] {
    return testing::Value(metrics.Get("/metrics")->body, HasSubstr("\nhindsight_worker_lag_batches 0\n"));
  }));
}

}  // namespace
}  // namespace hindsight::test

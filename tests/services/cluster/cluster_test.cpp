#include <gmock/gmock.h>
#include <httplib.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <random>

#include "replay/input/recording.hpp"
#include "schemas/batch/batch_encoder.hpp"
#include "services/cluster/nats.hpp"
#include "services/cluster/partitions.hpp"
#include "services/cluster/stream_place.hpp"
#include "services/publisher/transport.hpp"
#include "storage/log/log_reader.hpp"
#include "tests/services/cluster/cluster_fixture.hpp"
#include "tests/support/odd_batches.hpp"

namespace hindsight::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST_F(Cluster, AGatewayTakesPostsByTicketAndTheWorkerStoresItsSubject) {
  const std::string key = scratch / "matchmaker";
  run_hindsight({"ticket", "keygen", "-o", key});
  const std::string ticket =
      run_hindsight({"ticket", "sign", "--key", key, "--match", "m", "--source", "a", "--subject", "p 7"})
          .out;
  start_nats(1);
  start_gateway(0, {"--http", "127.0.0.1:*", "--ticket-keys", key + ".pub"});
  httplib::Client client((*gateways[0])->read_line()->substr(std::string_view("http on ").size()));
  client.set_bearer_token_auth(ticket.substr(0, ticket.find('\n')));
  const auto post = [&](const std::string& fields) {
    return client.Post("/v1/events", R"({"match":"m","source":"a",)" + fields + "}", "text/plain")->body;
  };
  // A gateway cannot tell whether the numbers that it would give are taken.
  EXPECT_THAT(post(R"("type":"note","text":"x")"), HasSubstr("needs a \\\"seq"));
  EXPECT_EQ(post(R"("type":"source_started","role":"client")"), "{\"events\":1}\n");
  EXPECT_EQ(post(R"("type":"note","text":"x")"), "{\"events\":1}\n");
  start_worker(0);
  start_worker(1);
  ASSERT_TRUE(workers_catch_up());
  EXPECT_EQ(stored_seqs(log(own), "m", "a"), seq_range(1, 2));
  EXPECT_EQ(stored_envelope(log(own), 1).receipt.sender, "p 7");
}

TEST(Partitions, FollowTheDocumentedHash) {
  // SHA-256 of "abc" starts ba7816bf8f01cfea.
  EXPECT_EQ(cluster::partition_of("abc", 1000), 0xba7816bf8f01cfeaULL % 1000);
}

// A log's events in small batches, shuffled.
std::vector<std::string> batches_to_send(const std::string& log) {
  std::vector<std::string> batches;
  const replay::Recording recording({&log, 1});
  for (std::size_t place = 0; place < recording.size(); ++place) {
    const auto match = recording.open(place);
    BatchEncoder encoder([&batches](SealedBatch batch) { batches.push_back(std::move(batch.bytes)); }, 20);
    for (std::size_t source = 0; source < match->sources().size(); ++source) {
      encoder.start(match->name(), match->sources()[source].text());
      const auto cursor = match->read(source);
      while (const Event* event = cursor->next()) encoder.add(*event);
    }
    encoder.seal();
  }
  std::ranges::shuffle(batches, std::mt19937(1));
  return batches;
}

TEST_F(Cluster, LosesNothingAsItsLeaderAGatewayAndAWorkerDieInTurn) {
  const std::string single = scratch / "single";
  ASSERT_EQ(run_hindsight(
                {"simulate", "--log", single, "--matches", "6", "--seconds", "8", "--bug", "forgotten-undo"})
                .status,
            0);
  const std::vector<std::string> batches = batches_to_send(single);
  start_nats(3);
  std::string error;
  const auto transport = Transport::open({.endpoints = {start_gateway(0), start_gateway(1)}}, error);
  start_worker(0);
  start_worker(1);

  const std::array<std::function<void()>, 5> faults{
      [&] { nats->kill(cluster::read_status({.urls = {nats->urls()}})[0].leader[1] - '0'); },
      [&] { gateways[0].reset(); }, [&] { start_worker(1); },
      [&] {
        workers[0].reset();
        std::filesystem::remove_all(log(0));
        start_worker(0);
      },
      [] {}};
  std::size_t sent = 0;
  for (const auto& fault : faults) {
    // Each fault comes while the second half of its share is still in flight.
    const std::size_t share = (batches.size() - sent) / (&faults.back() - &fault + 1);
    for (const std::size_t end = sent + share; sent < end; ++sent) {
      transport->add(batches[sent]);
      if (end - sent != share / 2) continue;
      ASSERT_TRUE(eventually([&] { return transport->work(10ms), transport->is_answered_through(sent); }))
          << transport->delay();
    }
    transport->work(0ms);
    fault();
  }
  ASSERT_TRUE(eventually([&] { return transport->work(10ms), transport->is_answered_through(sent); }))
      << transport->delay();
  ASSERT_EQ(transport->first_loss(), "");
  ASSERT_TRUE(workers_catch_up()) << status() << workers[0]->err() << workers[1]->err();

  EXPECT_TRUE(run_hindsight({"export", log(0), log(1)}).out == run_hindsight({"export", single}).out);
  const Ran together = run_hindsight({"verify", log(0), log(1), "--format", "json"});
  EXPECT_THAT(together.out, HasSubstr("missing-rollback"));
  EXPECT_EQ(together.out, run_hindsight({"verify", single, "--format", "json"}).out);
  for (const std::size_t partition : {0, 1})
    EXPECT_EQ(run_hindsight({"audit", "verify", log(partition)}).status, 0);
}

TEST_F(Cluster, IsTriagedByItsWorkersAddresses) {
  const std::string single = scratch / "single";
  run_hindsight({"simulate", "--log", single, "--matches", "6", "--seconds", "4", "--bug", "forgotten-undo"});
  start_nats(1);
  const std::string gateway = start_gateway(0);
  const std::array addresses{start_worker(0), start_worker(1)};
  ASSERT_EQ(run_hindsight({"publish", single, "--to", gateway, "--timeout", "60"}).status, 0);
  ASSERT_TRUE(workers_catch_up());
  const std::string triage = run_hindsight({"triage", addresses[0], addresses[1]}).out;
  EXPECT_THAT(triage, HasSubstr(fmt::format("hindsight explain {} {} --match", addresses[0], addresses[1])));
  EXPECT_EQ(run_hindsight({"verify", addresses[0], addresses[1], "--format", "json"}).out,
            run_hindsight({"verify", single, "--format", "json"}).out);
  EXPECT_THAT(run_hindsight({"triage", gateway}).err, HasSubstr("a gateway keeps nothing to read"));
}

TEST_F(Cluster, WithNoQuorumAcknowledgesNothingSaysWhyAndResumes) {
  start_nats(3);
  const std::string gateway = start_gateway(0);
  nats->kill(0);
  nats->kill(1);
  const Ran refused = publish(gateway, "x", {"--timeout", "4"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("quorum"));
  nats->start(0);
  EXPECT_EQ(publish(gateway, "x").status, 0);
}

TEST_F(Cluster, AGatewayOutlastsAServerThatStopsReading) {
  start_nats(1);
  std::string error;
  const auto transport = Transport::open({.endpoints = {start_gateway(0)}}, error);
  nats->process(0).signal(SIGSTOP);
  // More than the sockets' buffers hold.
  std::uint64_t last = 0;
  for (Seq seq = 1; seq <= 40; ++seq)
    last = transport->add(notes("m", "a", seq, seq, std::string(200'000, 'x')).bytes);
  EXPECT_TRUE(eventually([&] {
    transport->work(10ms);
    return testing::Value(gateways[0]->err(), HasSubstr("batches are refused"));
  }));
  nats->process(0).signal(SIGCONT);
  EXPECT_TRUE(eventually([&] { return transport->work(10ms), transport->is_answered_through(last); }))
      << transport->delay();
}

TEST_F(Cluster, AGatewayAndAWorkerExitOnceNatsHasShutThemOut) {
  start_nats(1);
  start_gateway(0);
  start_worker(0);
  nats->kill(0);
  nats->set_flags({"--user", "studio", "--pass", "new"});
  nats->start(0);
  for (Running* service : {&*gateways[0], &*workers[0]}) {
    ASSERT_TRUE(eventually([&] { return testing::Value(service->err(), HasSubstr("shut us out")); }))
        << service->err();
    EXPECT_EQ((*service)->wait(), 2);
  }
}

TEST_F(Cluster, AConflictBecomesAFindingAndARebuiltLogHasTheSameTree) {
  start_nats(1);
  const cluster::Nats listener({.urls = {nats->urls()}});
  natsSubscription* raw = nullptr;
  natsConnection_SubscribeSync(&raw, listener.connection(), "hindsight.findings.*");
  const cluster::NatsSubscription findings(raw);
  const std::string gateway = start_gateway(0);
  const std::string worker = start_worker(own);
  start_worker(1 - own);
  for (const char* text : {"first", "first", "second"}) ASSERT_EQ(publish(gateway, text).status, 0);

  natsMsg* message = nullptr;
  ASSERT_EQ(natsSubscription_NextMsg(&message, raw, 60'000), NATS_OK);
  EXPECT_THAT(std::string(cluster::data_of(*cluster::NatsMessage(message))), HasSubstr("conflicting-batch"));
  EXPECT_THAT(run_hindsight({"subscribe", worker, "--from", "0", "--no-follow"}).out,
              HasSubstr(R"("text":"first")"));
  EXPECT_THAT(publish(worker, "x", {"--timeout", "1"}).err, HasSubstr("publish to a gateway"));

  const std::string checkpoint = run_hindsight({"audit", "checkpoint", log(own)}).out;
  EXPECT_THAT(checkpoint, HasSubstr("\n2\n"));
  (*workers.at(own))->signal(SIGTERM);
  EXPECT_EQ((*workers.at(own))->wait(), 0);
  std::filesystem::remove_all(log(own));
  start_worker(own);
  EXPECT_TRUE(eventually([&] { return run_hindsight({"audit", "checkpoint", log(own)}).out == checkpoint; }));
}

// A worker of the first release may be reading such a stream, and a rebuilt log must have the tree that it
// made.
TEST_F(Cluster, PacksBatchesUnlessTheFirstReleaseMadeTheStream) {
  start_nats(1);
  const std::string gateway = start_gateway(0);
  for (const std::size_t partition : {0, 1}) start_worker(partition);
  ASSERT_EQ(publish(gateway, "x").status, 0);

  const cluster::NatsOptions options{.urls = {nats->urls()}};
  const cluster::Nats admin(options);
  jsStreamInfo* stream = nullptr;
  ASSERT_EQ(js_GetStreamInfo(&stream, admin.jetstream(), cluster::stream_name(options, own).c_str(), nullptr,
                             nullptr),
            NATS_OK);
  const cluster::NatsHandle<jsStreamInfo, jsStreamInfo_Destroy> owned(stream);
  jsStreamConfig config = *stream->Config;
  const std::string description = std::string(config.Description).replace(0, 11, "hindsight 1");
  config.Description = description.c_str();
  ASSERT_EQ(js_UpdateStream(nullptr, admin.jetstream(), &config, nullptr, nullptr), NATS_OK);
  ASSERT_EQ(run_hindsight({"publish", "-", "--to", start_gateway(0)},
                          R"({"match":"m","source":"b","type":"note","text":"y"})")
                .status,
            0);

  ASSERT_TRUE(workers_catch_up());
  EXPECT_EQ(stored_envelope(log(own), 0).form, storage::Form::packed);
  EXPECT_EQ(stored_envelope(log(own), 1).form, storage::Form::as_sent);
}

TEST_F(Cluster, AWorkerStopsAtABatchThatOnlyALaterBuildCanPack) {
  start_nats(1);
  start_gateway(0);
  const cluster::NatsOptions options{.urls = {nats->urls()}};
  const cluster::Nats later_gateway(options);
  const std::string batch = batch_with_later_field();
  natsMsg* message = nullptr;
  ASSERT_EQ(natsMsg_Create(&message, cluster::batch_subject(options, own).c_str(), nullptr, batch.data(),
                           static_cast<int>(batch.size())),
            NATS_OK);
  const cluster::NatsMessage owned(message);
  natsMsgHeader_Set(message, cluster::kPackedHeader, "1");
  ASSERT_EQ(js_PublishMsg(nullptr, later_gateway.jetstream(), message, nullptr, nullptr), NATS_OK);
  const Ran worker =
      run_hindsight(command("worker", {"--partition", std::to_string(own), "--log", log(own)}));
  EXPECT_THAT(worker.err, HasSubstr("upgrade this worker"));
  EXPECT_EQ(storage::LogReader(log(own)).view().size(), 0);
}

TEST_F(Cluster, RefusesWhatDoesNotFitItsStreams) {
  start_nats(1);
  const std::string gateway = start_gateway(0, {"--stream-age", "1s"});
  const auto failure = [this](const char* verb, const std::vector<std::string>& flags) {
    return run_hindsight(command(verb, flags)).err;
  };
  EXPECT_THAT(failure("gateway", {"--listen", "tcp://127.0.0.1:*", "--partitions", "3", "--replicas", "1"}),
              HasSubstr("has 2 partitions"));
  EXPECT_THAT(failure("worker", {"--partition", "2", "--log", log(2)}), HasSubstr("no partition 2"));
  start_worker(1 - own);
  workers.at(1 - own).reset();
  EXPECT_THAT(failure("worker", {"--partition", std::to_string(own), "--log", log(1 - own)}),
              HasSubstr("another stream"));

  ASSERT_EQ(publish(gateway, "soon gone").status, 0);
  const cluster::NatsOptions options{.urls = {nats->urls()}};
  const cluster::Nats observer(options);
  ASSERT_TRUE(eventually([&] { return cluster::read_stream(observer, options, own)->first_seq == 2; }));
  EXPECT_THAT(failure("worker", {"--partition", std::to_string(own), "--log", log(own)}),
              HasSubstr("no longer reaches back"));
  start_worker(own, {"--skip-lost"});
  start_worker(1 - own);
  EXPECT_TRUE(workers_catch_up()) << status();
}

TEST_F(Cluster, AWorkerGoesOnFromABackupOfWhatTheStreamHasLost) {
  start_nats(1);
  const std::string gateway = start_gateway(0);
  start_worker(0);
  start_worker(1);
  ASSERT_EQ(publish(gateway, "x").status, 0);
  ASSERT_TRUE(workers_catch_up());
  ASSERT_EQ(run_hindsight({"backup", log(own), "--to", scratch / "copy"}).status, 0);
  workers.at(own).reset();
  const cluster::NatsOptions options{.urls = {nats->urls()}};
  ASSERT_EQ(js_PurgeStream(cluster::Nats(options).jetstream(), cluster::stream_name(options, own).c_str(),
                           nullptr, nullptr),
            NATS_OK);
  std::filesystem::remove_all(log(own));
  std::filesystem::rename(scratch / "copy", log(own));
  start_worker(own);
  ASSERT_EQ(publish(gateway, "x").status, 0);
  EXPECT_TRUE(workers_catch_up()) << workers.at(own)->err();
}

TEST_F(Cluster, AGatewaysHealthFollowsNatsWithNoBatchSent) {
  start_nats(3);
  const std::string gateway = start_gateway(0, {"--metrics", "127.0.0.1:*"});
  httplib::Client metrics((*gateways[0])->read_line()->substr(std::string_view("metrics on ").size()));
  const auto becomes = [&](int status) {
    return eventually([&] {
      const httplib::Result health = metrics.Get("/health");
      return health && health->status == status;
    });
  };
  for (const std::size_t server : {0, 1, 2}) nats->kill(server);
  ASSERT_TRUE(becomes(503));
  // One server is no quorum, though it takes the connection.
  nats->start(0);
  EXPECT_THAT(publish(gateway, "x", {"--timeout", "4"}).err, HasSubstr("quorum"));
  EXPECT_THAT(gateways[0]->err(), testing::Not(HasSubstr("answers again")));
  nats->start(1);
  EXPECT_TRUE(becomes(200)) << gateways[0]->err();
}

TEST_F(Cluster, AGatewayAndAWorkerOutliveSighup) {
  start_nats(1);
  const std::string gateway = start_gateway(0);
  start_worker(own);
  for (Running* service : {&*gateways[0], &*workers.at(own)}) (*service)->signal(SIGHUP);
  ASSERT_EQ(publish(gateway, "x").status, 0);
  EXPECT_TRUE(eventually([this] { return storage::LogReader(log(own)).view().size() == 1; }));
}

// JetStream goes back to an earlier copy of its messages, and gives the numbers of the later ones out again.
class LostTail : public Cluster {
 protected:
  void SetUp() override {
    start_nats(1);
    gateway = start_gateway(0);
    start_worker(0);
    start_worker(1);
    send_notes(1);
    ASSERT_TRUE(workers_catch_up());
    while_nats_is_down([this] { copy(nats->store(0), scratch / "saved"); });
    send_notes(3);
    ASSERT_TRUE(workers_catch_up());
  }

  // Each is a batch of its own, and nearly as large as an event may be.
  void send_notes(int count) {
    std::string error;
    const auto transport = Transport::open({.endpoints = {gateway}}, error);
    for (; count > 0; --count) {
      ++sent;
      const std::uint64_t id = transport->add(notes("m", "a", sent, sent, std::string(250'000, 'x')).bytes);
      ASSERT_TRUE(eventually([&] { return transport->work(10ms), transport->is_answered_through(id); }));
    }
  }

  void while_nats_is_down(const std::function<void()>& action) {
    nats->process(0).signal(SIGINT);
    nats->process(0).wait();
    action();
    nats->start(0);
  }

  static void copy(const std::string& from, const std::string& to) {
    std::filesystem::remove_all(to);
    std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
  }

  // `part` is a folder of the server's store.
  void restore(const std::string& part = {}) {
    while_nats_is_down([&] { copy(scratch / "saved" + part, nats->store(0) + part); });
  }

  void expect_all_stored() {
    EXPECT_TRUE(eventually([this] { return stored_seqs(log(own), "m", "a") == seq_range(1, sent); }))
        << workers.at(own)->err();
    EXPECT_TRUE(workers_catch_up()) << status();
    EXPECT_THAT(workers.at(own)->err(), HasSubstr("has lost batches"));
  }

  std::string gateway;
  Seq sent = 0;
};

TEST_F(LostTail, ARunningWorkerStoresWhatTakesItsNumbers) {
  restore();
  send_notes(2);
  expect_all_stored();
}

TEST_F(LostTail, AWorkerNoticesThoughItsConsumerGoesOnAsIfNothingHappened) {
  (*workers.at(own))->signal(SIGSTOP);
  restore("/jetstream/$G/streams/hindsight-" + std::to_string(own) + "/msgs");
  EXPECT_THAT(status(), HasSubstr(R"("batches":1,"has_worker":true,"lag":1)"));
  send_notes(5);
  (*workers.at(own))->signal(SIGCONT);
  expect_all_stored();
}

TEST_F(LostTail, AWorkerThatStartsLaterGoesBackOnlyToWhatTheStreamKept) {
  workers.at(own).reset();
  restore();
  send_notes(3);
  start_worker(own);
  expect_all_stored();
  EXPECT_THAT(workers.at(own)->err(), HasSubstr("again from number 2"));
}

TEST_F(LostTail, APlaceThatTheFirstReleaseWroteIsCheckedFromThenOn) {
  workers.at(own).reset();
  std::filesystem::resize_file(log(own) + "/" + cluster::kStreamFile, 16);
  start_worker(own);
  send_notes(1);
  ASSERT_TRUE(workers_catch_up());
  EXPECT_THAT(workers.at(own)->err(), testing::Not(HasSubstr("has lost batches")));
  workers.at(own).reset();
  restore();
  send_notes(5);
  start_worker(own);
  expect_all_stored();
}

TEST(StreamPlace, KeepsFewMarksAndOneNotFarBeforeAnyLoss) {
  cluster::StreamPlace place;
  for (std::uint64_t seq = 1; seq <= 100'000; ++seq)
    place.advance({seq, storage::sha256({std::to_string(seq)})});
  EXPECT_LE(place.marks.size(), 36);
  for (std::uint64_t lost = 0; lost < place.seq; ++lost) {
    const auto after = std::ranges::upper_bound(place.marks, place.seq - lost, {}, &cluster::StreamMark::seq);
    ASSERT_LE(place.seq - std::prev(after)->seq, 2 * lost);
  }
  File file = File::temporary();
  cluster::write_place(file, place);
  place = {place.marks[1].seq, {place.marks[0], place.marks[1]}};
  cluster::write_place(file, place);
  EXPECT_EQ(cluster::read_place(file).marks, place.marks);
}

TEST_F(Cluster, AnAddressThatAsksForTlsNeverConnectsInPlainText) {
  start_nats(1);
  const auto failure = [this](const std::string& scheme) {
    return run_hindsight({"cluster", "status", "--nats", scheme + "studio:s3cret@" + nats->urls().substr(7)})
        .err;
  };
  EXPECT_THAT(failure("nats://"), HasSubstr("there is no stream"));
  for (const char* scheme : {"tls://", " TLS://"})
    EXPECT_THAT(failure(scheme), HasSubstr("cannot connect to NATS"));
  EXPECT_THAT(failure("wss://"),
              testing::AllOf(HasSubstr("not \"wss://\""), testing::Not(HasSubstr("s3cret"))));
}

TEST_F(Cluster, TlsTrustsTheSystemsAuthoritiesAndNoStranger) {
  const std::string certificate = make_certificate(scratch / "nats");
  start_nats(1, {"--tls", "--tlscert", certificate, "--tlskey", scratch / "nats.key"});
  const auto failure = [this](const std::string& authorities) {
    return run_program({"env", "SSL_CERT_DIR=/dev/null", "SSL_CERT_FILE=" + authorities, HINDSIGHT_PROGRAM,
                        "cluster", "status", "--nats",
                        "tls://localhost" + nats->urls().substr(nats->urls().rfind(':'))})
        .err;
  };
  EXPECT_THAT(failure(certificate), HasSubstr("there is no stream"));
  EXPECT_THAT(failure("/dev/null"), HasSubstr("cannot connect to NATS"));
}

TEST_F(Cluster, UsesTlsAndAPasswordAndStampsTheSender) {
  const std::string certificate = make_certificate(scratch / "nats");
  start_nats(1, {"--user", "studio", "--pass", "s3cret", "--tlsverify", "--tlscacert", certificate,
                 "--tlscert", certificate, "--tlskey", scratch / "nats.key"});
  common[1].replace(common[1].find("127.0.0.1"), 9, "localhost");
  EXPECT_EQ(run_hindsight(command("status", {})).status, 2);
  common.insert(common.end(),
                {"--nats-ca", certificate, "--nats-cert", certificate, "--nats-key", scratch / "nats.key",
                 "--nats-credentials", write_file(scratch / "login", "studio:wrong")});
  EXPECT_THAT(run_hindsight(command("status", {})).err, HasSubstr("Authorization"));
  write_file(scratch / "login", "studio:s3cret\n");

  const std::string server_key = run_hindsight({"keygen", "-o", scratch / "gateway.key"}).out.substr(0, 40);
  write_file(
      scratch / "allow",
      "玲 " + run_hindsight({"keygen", "-o", scratch / "game.key"}).out.substr(0, 40) + " publish m *");
  const std::string gateway =
      start_gateway(0, {"--key", scratch / "gateway.key", "--allow", scratch / "allow"});
  EXPECT_EQ(publish(gateway, "x", {"--server-key", server_key, "--key", scratch / "game.key"}).status, 0);
  start_worker(own);
  ASSERT_TRUE(eventually([this] { return storage::LogReader(log(own)).view().size() == 1; }));
  EXPECT_EQ(stored_envelope(log(own), 0).receipt.sender, "玲");
}

}  // namespace
}  // namespace hindsight::test

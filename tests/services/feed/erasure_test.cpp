// Pruning and holding beside a running recorder.

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "storage/upkeep/prune_request.hpp"
#include "tests/services/feed/live_recorder.hpp"
#include "tests/support/erasable.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Erasure : public testing::Test {
 protected:
  // Returns once its finding is stored.
  void play(const std::string& match, const std::string& player) const {
    ASSERT_EQ(
        run_hindsight({"publish", "-", "--to", recorder->endpoint()}, erasable_trace(match, player)).status,
        0);
    ASSERT_THAT(subscribe({"--findings"}), HasSubstr(secret_of(match, player)));
    ASSERT_TRUE(is_on_disk(log + "/feed", secret_of(match, player)));
  }

  std::string subscribe(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"subscribe", recorder->endpoint(), "--no-follow"});
    const Ran ran = run_hindsight(flags);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out;
  }

  void restart(std::vector<std::string> flags = {}) {
    recorder->stop(SIGTERM);
    recorder.emplace(log, std::move(flags));
  }

  bool has(const std::string& match, const std::string& player) const {
    return is_on_disk(log, secret_of(match, player));
  }

  TemporaryDirectory scratch;
  std::string log = scratch / "log";
  std::optional<RecorderProcess> recorder{std::in_place, log};
};

TEST_F(Erasure, LeavesNothingOfASourceInAnyFileOrForAnySubscriber) {
  play("at-rest", "alice");
  restart();
  play("fresh", "bob");
  play("fresh", "alice");
  ASSERT_THAT(subscribe({}), HasSubstr("secret-alice-of-fresh"));

  const Ran pruned = run_hindsight({"prune", log, "--source", "alice"});
  EXPECT_EQ(pruned.status, 0) << pruned.err;
  EXPECT_THAT(pruned.out, HasSubstr("pruned 6 events in all"));
  EXPECT_FALSE(is_on_disk(log, "secret-alice"));
  for (const std::string& sent : {subscribe({}), subscribe({"--findings"})})
    EXPECT_THAT(sent, testing::AllOf(Not(HasSubstr("secret-alice")), HasSubstr("secret-bob")));
  EXPECT_THAT(run_hindsight({"verify", recorder->endpoint()}).out, HasSubstr("alice~1f was pruned"));

  // A publisher's spool may send it all again.
  EXPECT_EQ(
      run_hindsight({"publish", "-", "--to", recorder->endpoint()}, erasable_trace("fresh", "alice")).status,
      0);
  restart();
  EXPECT_THAT(subscribe({"--findings"}), Not(HasSubstr("secret-alice")));
  EXPECT_FALSE(is_on_disk(log, "secret-alice"));
  EXPECT_EQ(run_hindsight({"audit", "verify", log}).status, 0);
}

TEST_F(Erasure, SubscribersGoOnFromAFindingThatWasRemoved) {
  play("m", "alice");
  Subscriber running({.endpoint = recorder->endpoint(), .events = false, .findings = true});
  ASSERT_NE(running.next(kLongWait), nullptr);
  ASSERT_THAT(subscribe({"--findings", "--name", "alerts"}), HasSubstr("secret-alice"));
  ASSERT_EQ(run_hindsight({"prune", log, "--label", "player=alice"}).status, 0);
  play("next", "bob");
  const Message* message = running.next(kLongWait);
  ASSERT_NE(message, nullptr);
  EXPECT_EQ(message->source, "bob~1f");
  EXPECT_THAT(subscribe({"--findings", "--name", "alerts"}), HasSubstr("secret-bob"));
}

TEST_F(Erasure, TakesTheFindingsOfAnotherSourceThatCiteIt) {
  const char* trace = R"({"match":"m","source":"server","type":"source_started","role":"server"}
{"match":"m","source":"server","type":"activation_refused","client":"bob","actor":"h","ability":"dash","key":1}
{"match":"m","source":"server","type":"source_stopped"}
{"match":"m","source":"bob","type":"source_started","role":"client"}
{"match":"m","source":"bob","type":"window_opened","key":1}
{"match":"m","source":"bob","type":"activation_requested","actor":"h","ability":"dash","key":1}
{"match":"m","source":"bob","type":"window_closed","key":1}
{"match":"m","source":"bob","type":"activation_confirmed","ability":"dash","key":1}
{"match":"m","source":"bob","type":"source_stopped"}
)";
  ASSERT_EQ(run_hindsight({"publish", "-", "--to", recorder->endpoint()}, trace).status, 0);
  ASSERT_THAT(subscribe({"--findings", "--source", "bob"}), HasSubstr("verdict-mismatch"));
  ASSERT_EQ(run_hindsight({"prune", log, "--source", "server"}).status, 0);
  EXPECT_THAT(subscribe({"--findings"}), Not(HasSubstr("verdict-mismatch")));
}

TEST_F(Erasure, LiveVerificationForgetsASourceThatItWasStillComparing) {
  const auto publish = [this](const char* trace) {
    return run_hindsight({"publish", "-", "--to", recorder->endpoint()}, trace).status;
  };
  ASSERT_EQ(publish(R"({"match":"m","source":"server","type":"source_started","role":"server"})"), 0);
  ASSERT_EQ(publish(R"({"match":"m","source":"bob","type":"source_started","role":"client"}
{"match":"m","source":"bob","type":"window_opened","key":1}
{"match":"m","source":"bob","type":"activation_requested","actor":"h","ability":"dash","key":1}
{"match":"m","source":"bob","type":"window_closed","key":1}
{"match":"m","source":"bob","type":"activation_confirmed","ability":"dash","key":1})"),
            0);
  ASSERT_EQ(run_hindsight({"prune", log, "--source", "bob"}).status, 0);
  ASSERT_EQ(
      publish(
          R"({"match":"m","source":"server","seq":2,"type":"activation_refused","client":"bob","actor":"h","ability":"dash","key":1}
{"match":"m","source":"server","type":"source_stopped"})"),
      0);
  const Ran told = run_hindsight({"subscribe", recorder->endpoint(), "--no-follow", "--findings"});
  EXPECT_EQ(told.out, "");
  EXPECT_THAT(told.err, HasSubstr("was pruned before it was checked"));
}

TEST_F(Erasure, OfAPlayerWhoIsStillPublishingIsNoSequenceGap) {
  const auto publish = [this](const std::string& match, std::string_view source, std::string_view rest) {
    const std::string event = fmt::format(R"({{"match":"{}","source":"{}",{}}})", match, source, rest);
    ASSERT_EQ(run_hindsight({"publish", "-", "--to", recorder->endpoint()}, event).status, 0);
  };
  publish("shared", "bob", R"("type":"source_started","role":"client")");
  for (const char* match : {"alone", "shared"})
    publish(match, "alice", R"("type":"source_started","role":"client")");
  ASSERT_EQ(run_hindsight({"prune", log, "--source", "alice"}).status, 0);
  for (const char* match : {"alone", "shared"}) publish(match, "alice", R"("seq":2,"type":"source_stopped")");
  EXPECT_THAT(subscribe({"--findings"}), Not(HasSubstr("sequence-gap")));
  for (const std::string& input : {log, recorder->endpoint()}) {
    EXPECT_THAT(run_hindsight({"verify", input}).out,
                testing::AllOf(Not(HasSubstr("sequence-gap")), HasSubstr("alice was pruned"),
                               HasSubstr("incomplete")));
  }
}

TEST_F(Erasure, OfAStoppedLogTakesItsFindingsToo) {
  play("m", "alice");
  play("m", "bob");
  recorder->stop(SIGKILL);
  ASSERT_EQ(run_hindsight({"prune", log, "--source", "alice"}).status, 0);
  EXPECT_FALSE(has("m", "alice"));
  EXPECT_TRUE(is_on_disk(log + "/feed", "secret-bob"));
}

TEST_F(Erasure, ARequestOutlivesTheRecorderAndItsCommandSaysSo) {
  play("m", "alice");
  recorder->process()->signal(SIGSTOP);
  Running prune({"prune", log, "--label", "player=alice"});
  ASSERT_TRUE(eventually([this] {
    return std::ranges::any_of(std::filesystem::directory_iterator(log + "/" + storage::kRequestsFolder),
                               [](const auto& file) { return file.path().extension() == ".prune"; });
  }));
  recorder->stop(SIGKILL);
  EXPECT_EQ(prune->wait(), 2);
  EXPECT_THAT(prune.err(), HasSubstr("stopped before it had finished"));
  recorder.emplace(log, std::vector<std::string>{"--no-verify"});
  EXPECT_TRUE(eventually([this] { return !has("m", "alice"); }));
}

TEST_F(Erasure, ByAgeTakesFindingsAndSparesAHeldMatchUntilItIsReleased) {
  play("held", "alice");
  play("free", "bob");
  ASSERT_EQ(run_hindsight({"hold", "place", log, "--match", "held"}).status, 0);
  EXPECT_EQ(run_hindsight({"prune", log, "--source", "alice"}).status, 3);
  restart({"--max-age", "1s"});
  ASSERT_TRUE(eventually([this] { return !has("free", "bob"); }));
  EXPECT_THAT(recorder->process().err(), HasSubstr(R"(match "held" is due to be pruned, and is spared)"));
  EXPECT_THAT(subscribe({}), HasSubstr("secret-alice"));
  EXPECT_THAT(subscribe({"--findings"}), HasSubstr("secret-alice"));
  ASSERT_EQ(run_hindsight({"hold", "release", log, "--match", "held"}).status, 0);
  EXPECT_TRUE(eventually([this] { return !has("held", "alice"); }));
}

TEST_F(Erasure, DamagedHoldsStopPruningAndNotRecording) {
  play("m", "alice");
  write_file(log + "/HOLDS", "");
  restart({"--max-age", "1s"});
  EXPECT_TRUE(eventually(
      [this] { return testing::Value(recorder->process().err(), HasSubstr("HOLDS is damaged")); }));
  EXPECT_THAT(run_hindsight({"prune", log, "--match", "m"}).err, HasSubstr("HOLDS is damaged"));
  play("next", "bob");
  EXPECT_THAT(subscribe({}), HasSubstr("secret-alice"));
}

TEST_F(Erasure, FailsWhileTheFindingsCannotBeRemoved) {
  play("m", "alice");
  recorder->stop(SIGTERM);
  write_file(log + "/feed/CURRENT", "nonsense");
  recorder.emplace(log);
  const Ran pruned = run_hindsight({"prune", log, "--source", "alice"});
  EXPECT_EQ(pruned.status, 2);
  EXPECT_THAT(pruned.err, HasSubstr("the findings are not removed"));
}

TEST(Upkeep, MetricsGiveTheLogsSizeAndHowLongItHasHadNoCheckpoint) {
  const TemporaryDirectory scratch;
  LiveRecorder recorder(
      {"--metrics", "127.0.0.1:*", "--checkpoints", scratch / "kept", "--checkpoint-every", "3600"});
  const std::string url = recorder.read_address("metrics on ");
  const auto passes = [&url](const std::string& metric, double least) {
    return eventually([&] {
      const std::string text = http_get(url, "/metrics").second;
      const std::size_t at = text.find("\n" + metric + " ");
      return at != std::string::npos && std::stod(text.substr(at + metric.size() + 2)) > least;
    });
  };
  recorder.send({notes("m", "a", 1, 1, noise(200'000, 1))});
  EXPECT_TRUE(passes("hindsight_log_bytes", 200'000));
  EXPECT_TRUE(passes("hindsight_checkpoint_age_seconds", 0));
  EXPECT_THAT(http_get(url, "/metrics").second, Not(HasSubstr("worker_lag")));
}

}  // namespace
}  // namespace hindsight::test

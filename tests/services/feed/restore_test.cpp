// A recorder that is started again on a backup.

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "tests/services/feed/live_recorder.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;

struct Restore : testing::Test {
  void back_up() const { ASSERT_EQ(run_hindsight({"backup", recorder->log, "--to", backup}).status, 0); }

  void restore() {
    recorder->process.stop(SIGTERM);
    std::filesystem::rename(recorder->log, scratch / "original");
    std::filesystem::rename(backup, recorder->log);
    recorder->process.start();
  }

  TemporaryDirectory scratch;
  std::string backup = scratch / "backup";
  std::optional<LiveRecorder> recorder{std::in_place};
};

TEST_F(Restore, StopsOnlyASubscriberThatSawWhatWasLostAndItsNameResumesFromTheBackup) {
  Subscriber ahead = recorder->subscribe({.name = "archive"});
  Subscriber behind = recorder->subscribe();
  recorder->send(note_batches("m", "a", 1, 1, 1));
  for (Subscriber* subscriber : {&ahead, &behind}) ASSERT_EQ(next_seqs(*subscriber, 1), seq_range(1, 1));
  ASSERT_TRUE(ahead.acknowledge(kLongWait));
  back_up();
  recorder->send(note_batches("lost", "a", 11, 12, 1));
  ASSERT_EQ(next_seqs(ahead, 2), seq_range(11, 12));
  Subscriber from_the_end = recorder->subscribe({.from = std::nullopt});
  restore();
  recorder->send(note_batches("new", "a", 21, 23, 1));
  EXPECT_THAT(error_of([&] { ahead.acknowledge(kLongWait); }), HasSubstr("as after a restore"));
  EXPECT_THAT(error_of([&] { from_the_end.next(kLongWait); }), HasSubstr("as after a restore"));
  EXPECT_EQ(next_seqs(behind, 3), seq_range(21, 23));
  Subscriber again = recorder->subscribe({.name = "archive"});
  EXPECT_EQ(next_seqs(again, 3), seq_range(21, 23));
}

TEST_F(Restore, StopsASubscriberThatSawAFindingThatWasLost) {
  Subscriber findings = recorder->subscribe({.events = false, .findings = true});
  back_up();
  recorder->publish(sample_trace("missing-rollback"), "lost");
  ASSERT_NE(findings.next(kLongWait), nullptr);
  restore();
  for (const char* match : {"new1", "new2"}) recorder->publish(sample_trace("missing-rollback"), match);
  EXPECT_THAT(error_of([&] { findings.next(kLongWait); }), HasSubstr("as after a restore"));
}

TEST_F(Restore, OfTheLogAloneDoesNotLetANameSkipBatches) {
  back_up();
  recorder->send(note_batches("lost", "a", 1, 2, 1));
  recorder->subscribe({.name = "archive", .from = std::nullopt});
  recorder->process.stop(SIGTERM);
  std::filesystem::remove_all(backup + "/feed");
  std::filesystem::copy(recorder->log + "/feed", backup + "/feed");
  recorder->process.start();
  restore();
  recorder->send(note_batches("new", "a", 1, 3, 1));
  EXPECT_THAT(error_of([&] { recorder->subscribe({.name = "archive"}); }), HasSubstr("another history"));
}

TEST_F(Restore, FailsTheHealthCheckUntilCheckpointsAreKeptAgain) {
  const std::string file = scratch / "checkpoints";
  recorder.emplace(std::vector<std::string>{"--checkpoints", file, "--metrics", "127.0.0.1:*"});
  back_up();
  recorder->send(note_batches("lost", "a", 1, 1, 1));
  restore();
  const std::string url = recorder->read_address("metrics on ");
  ASSERT_TRUE(eventually([&] { return http_get(url, "/health").first == 503; }));
  EXPECT_THAT(http_get(url, "/health").second, HasSubstr("does not extend the last one"));
  recorder->send(note_batches("new", "a", 1, 1, 1));
  std::filesystem::remove(file);
  EXPECT_TRUE(eventually([&] { return http_get(url, "/health").first == 200; }));
}

TEST_F(Restore, EndsAVerifyThatFollowsTheLog) {
  back_up();
  recorder->publish(sample_trace("missing-rollback"), "lost");
  Running follower({"verify", recorder->log, "--follow", "--format", "json"});
  ASSERT_THAT(follower->read_line().value_or(""), HasSubstr("missing-rollback"));
  restore();
  EXPECT_EQ(follower->wait(), 2);
  EXPECT_THAT(follower.err(), testing::AnyOf(HasSubstr("was replaced"), HasSubstr("No such file")));
}

}  // namespace
}  // namespace hindsight::test

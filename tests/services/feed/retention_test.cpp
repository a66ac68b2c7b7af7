// A recorder that runs short of disk, and prunes.

#include <gmock/gmock.h>

#include <csignal>

#include "tests/services/feed/live_recorder.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;

// It takes about 120 KB on the disk.
std::vector<SealedBatch> noisy_match(std::uint32_t number) {
  return {notes(fmt::format("m{}", number), "a", 1, 1, noise(200'000, number))};
}

bool has_said(LiveRecorder& recorder, std::string_view words) {
  return eventually([&] { return recorder.process.process().err().find(words) != std::string::npos; });
}

TEST(Retention, ByAgeFreesTheDiskThoughASubscriberHasReadFromIt) {
  LiveRecorder first_run;
  for (std::uint32_t match = 0; match < 20; ++match) first_run.send(noisy_match(match));
  first_run.process.stop(SIGTERM);
  const std::uint64_t before = bytes_under(first_run.log);
  RecorderProcess recorder(first_run.log, {"--max-age", "2s"});
  Subscriber subscriber({.endpoint = recorder.endpoint()});
  ASSERT_NE(subscriber.next(kLongWait), nullptr);
  EXPECT_TRUE(eventually([&] { return bytes_under(first_run.log) < before - 2'000'000; }));
  EXPECT_TRUE(eventually([&] {
    return std::ranges::none_of(open_files(recorder.process()->id()),
                                [](const std::string& file) { return file.ends_with(".sst (deleted)"); });
  }));
  EXPECT_THAT(run_hindsight({"audit", "verify", first_run.log}).out,
              HasSubstr("0 events, and 20 more were pruned"));
}

TEST(Retention, BySizeTakesTheOldestMatchesThatAreNotHeldAndNoMoreThanItMust) {
  LiveRecorder recorder({"--max-size", "3M"});
  recorder.send({notes("held", "a", 1, 1)});
  ASSERT_EQ(run_hindsight({"hold", "place", recorder.log, "--match", "held"}).status, 0);
  for (std::uint32_t match = 0; match < 40; ++match) recorder.send(noisy_match(match));
  ASSERT_TRUE(has_said(recorder, ": pruned"));
  ASSERT_TRUE(eventually([&] { return bytes_under(recorder.log) <= 3 << 20; }));
  EXPECT_THAT(stored_seqs(recorder.log, "m0", "a"), testing::IsEmpty());
  EXPECT_EQ(stored_seqs(recorder.log, "m28", "a"), seq_range(1, 1));
  EXPECT_EQ(stored_seqs(recorder.log, "held", "a"), seq_range(1, 1));
}

TEST(Retention, ASizeThatCannotBeMetIsReportedAndCostsOnlyOlderMatches) {
  LiveRecorder recorder({"--max-size", "1K", "--metrics", "127.0.0.1:*"});
  const std::string url = recorder.read_address("metrics on ");
  for (std::uint32_t match = 0; match < 20; ++match) recorder.send(noisy_match(match));
  ASSERT_TRUE(has_said(recorder, "--max-size cannot be met"));
  ASSERT_TRUE(eventually([&] { return stored_seqs(recorder.log, "m5", "a").empty(); }));
  EXPECT_THAT(http_get(url, "/metrics").second, HasSubstr("\nhindsight_size_target_unmet 1\n"));
  EXPECT_EQ(stored_seqs(recorder.log, "m16", "a"), seq_range(1, 1));
}

TEST(Retention, ARecorderThatIsStoppedLeavesNoMatchHalfPruned) {
  LiveRecorder first_run({"--no-verify"});
  for (Seq seq = 1; seq <= 300; ++seq) first_run.send({notes("m", "a", seq, seq, noise(200'000, 1))});
  first_run.process.stop(SIGTERM);
  RecorderProcess recorder(first_run.log, {"--no-verify", "--max-age", "1s"});
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(first_run.log + "/UNRECLAIMED"); }));
  EXPECT_EQ(recorder.stop(SIGTERM), 0);
  EXPECT_THAT(stored_seqs(first_run.log, "m", "a"), testing::IsEmpty());
}

}  // namespace
}  // namespace hindsight::test

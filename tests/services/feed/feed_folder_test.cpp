#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "tests/services/feed/live_recorder.hpp"

namespace hindsight::test {
namespace {

TEST(FeedFolder, DeletingItStopsAFollowerOfFindingsAndNotOneOfEvents) {
  LiveRecorder recorder;
  Subscriber of_findings = recorder.subscribe({.findings = true});
  Subscriber of_events = recorder.subscribe();
  recorder.process.stop(SIGTERM);
  std::filesystem::remove_all(recorder.log + "/feed");
  recorder.process.start();
  recorder.send(note_batches("m", "a", 1, 3, 3));
  EXPECT_THAT(error_of([&] { of_findings.next(kLongWait); }), testing::HasSubstr("made afresh"));
  EXPECT_EQ(next_seqs(of_events, 3), seq_range(1, 3));
}

TEST(FeedFolder, DamageIsReportedWithItsRemedyAndEventsAreStillServed) {
  for (const std::string_view damaged : {".log", "CURRENT"}) {
    LiveRecorder recorder;
    recorder.subscribe({.name = "archive"});
    recorder.send(note_batches("m", "a", 1, 3, 3));
    recorder.process.stop(SIGTERM);
    for (const auto& file : std::filesystem::directory_iterator(recorder.log + "/feed")) {
      if (file.path().string().ends_with(damaged))
        write_file(file.path(), read_file(file.path()).replace(10, 1, "?"));
    }
    recorder.process.start();
    EXPECT_THAT(error_of([&] { recorder.subscribe({.name = "archive"}); }),
                testing::HasSubstr("delete that folder"))
        << damaged;
    EXPECT_TRUE(eventually(
        [&] { return recorder.process.process().err().find("delete that folder") != std::string::npos; }));
    Subscriber unnamed = recorder.subscribe();
    EXPECT_EQ(next_seqs(unnamed, 3), seq_range(1, 3));
  }
}

TEST(FeedFolder, ABadEndOfATablesPropertiesIsReportedAndFailsTheHealthCheck) {
  LiveRecorder recorder({"--metrics", "127.0.0.1:*"});
  for (int run = 0; run < 2; ++run) {
    if (run != 0) recorder.process.start();
    recorder.subscribe({.name = "archive"});
    recorder.process.stop(SIGTERM);
  }
  for (const auto& file : std::filesystem::directory_iterator(recorder.log + "/feed")) {
    if (file.path().extension() != ".sst") continue;
    std::string content = read_file(file.path());
    content.at(content.find(std::string("\0\0\0\0\1\0\0\0", 8), content.find("value.size")) + 7) = '\x80';
    write_file(file.path(), content);
  }
  recorder.process.start();
  const std::string url = recorder.read_address("metrics on ");
  ASSERT_TRUE(eventually([&] { return http_get(url, "/health").first == 503; }));
  EXPECT_THAT(http_get(url, "/health").second, testing::HasSubstr("bad block of properties"));
  recorder.send(note_batches("m", "a", 1, 3, 3));
}

}  // namespace
}  // namespace hindsight::test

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

}  // namespace
}  // namespace hindsight::test

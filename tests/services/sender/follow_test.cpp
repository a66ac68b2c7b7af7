#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string started(std::string_view source, std::string_view more = "") {
  return fmt::format(R"({{"source":"{}","type":"source_started","role":"client"{}}})", source, more) + '\n';
}

std::string note(std::string_view source, std::string_view text = "hello", std::string_view more = "") {
  return fmt::format(R"({{"source":"{}","type":"note","text":"{}"{}}})", source, text, more) + '\n';
}

std::string stopped(std::string_view source) {
  return fmt::format(R"({{"source":"{}","type":"source_stopped"}})", source) + '\n';
}

class PublishFollow : public testing::Test {
 protected:
  std::vector<std::string> command(const std::string& input, const std::vector<std::string>& flags = {}) {
    std::vector<std::string> words{"publish", "--follow", input, "--to", recorder.endpoint()};
    words.insert(words.end(), flags.begin(), flags.end());
    if (std::ranges::find(words, "--timeout") == words.end()) words.insert(words.end(), {"--timeout", "60"});
    return words;
  }

  Ran pipe_in(const std::string& lines, const std::vector<std::string>& flags = {}) {
    return run_hindsight(command("-", flags), lines);
  }

  void append(std::string_view text) { File(trace, O_WRONLY | O_CREAT | O_APPEND).write(text); }
  std::vector<Seq> seqs(std::string_view source) { return stored_seqs(log, "default", source); }
  bool comes_to_hold(std::string_view source, Seq last) {
    return eventually([&] { return seqs(source) == seq_range(1, last); });
  }
  std::string exported() { return run_hindsight({"export", log}).out; }

  static int stop(Running& follower, int signal = SIGTERM) {
    follower->signal(signal);
    return follower->wait();
  }

  TemporaryDirectory scratch;
  std::string log = scratch / "log";
  std::string trace = scratch / "trace";
  RecorderProcess recorder{log};
};

TEST_F(PublishFollow, StoresLinesWhileThePipeIsOpenAndEndsWithIt) {
  ASSERT_EQ(::mkfifo(trace.c_str(), 0600), 0);
  Running follower(command(trace));
  {
    File pipe(trace, O_WRONLY);
    pipe.write(started("alice", R"(,"frame":4,"time":0.5)") + note("alice"));
    ASSERT_TRUE(comes_to_hold("alice", 2));
    pipe.write(R"({"source":"alice","type":"source_stopped"})");
  }
  EXPECT_EQ(follower->read_rest(), "published 3 events; all are durable\n");
  EXPECT_EQ(follower->wait(), 0);
  EXPECT_THAT(exported(), HasSubstr(R"("seq":3,"frame":4,"time":0.5,"type":"source_stopped")"));
}

TEST_F(PublishFollow, ASignalFlushesWhatIsInAPipeThatStaysOpen) {
  ASSERT_EQ(::mkfifo(trace.c_str(), 0600), 0);
  Running follower(command(trace));
  File pipe(trace, O_WRONLY);
  pipe.write(started("alice"));
  ASSERT_TRUE(comes_to_hold("alice", 1));
  follower->signal(SIGSTOP);
  pipe.write(note("alice") + stopped("alice"));
  follower->signal(SIGINT);
  EXPECT_EQ(stop(follower, SIGCONT), 0);
  EXPECT_EQ(seqs("alice"), seq_range(1, 3));
}

TEST_F(PublishFollow, WaitsForTheRestOfAHalfWrittenLine) {
  const std::string line = note("alice");
  append(started("alice") + line.substr(0, 20));
  Running follower(command(trace));
  ASSERT_TRUE(comes_to_hold("alice", 1));
  append(line.substr(20));
  EXPECT_TRUE(comes_to_hold("alice", 2));
  EXPECT_EQ(stop(follower), 0);
  EXPECT_EQ(follower.err(), "");
}

TEST_F(PublishFollow, ABadEventLeavesAGapInItsOwnSourceOnly) {
  const Ran ran = pipe_in(started("alice") + started("bob") + "\n" +
                          R"({"source":"alice","type":"key_caught_up","key":"x"})" + "\n" + stopped("alice") +
                          stopped("bob"));
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("standard input:4: field \"key\""));
  EXPECT_THAT(seqs("alice"), ElementsAre(1, 3));
  EXPECT_THAT(seqs("bob"), ElementsAre(1, 2));
  EXPECT_THAT(run_hindsight({"verify", log}).out, HasSubstr("sequence-gap"));
}

TEST_F(PublishFollow, ALineOfUnknownSourceLeavesAGapInEachSourceThatItCouldBeFrom) {
  const Ran ran = pipe_in(started("alice") + started("bob") + started("carol") + R"({"source":"alice","ty)" +
                          note("bob") + note("alice") + note("bob") + note("carol", "hi", R"(,"seq":2)"));
  EXPECT_THAT(ran.err, HasSubstr("standard input:4: "));
  EXPECT_THAT(seqs("alice"), ElementsAre(1, 3));
  EXPECT_THAT(seqs("bob"), ElementsAre(1, 3));
  EXPECT_THAT(seqs("carol"), ElementsAre(1, 2)) << "its own numbers show that it lost nothing";
}

TEST_F(PublishFollow, SkipsALineThatIsTooLongAsOneLine) {
  const Ran ran = pipe_in(started("alice") + note("alice", std::string(3'000'000, 'x')) + stopped("alice"));
  EXPECT_THAT(ran.err, HasSubstr("standard input:2: the line is longer than the limit"));
  EXPECT_THAT(seqs("alice"), ElementsAre(1, 3));
}

TEST_F(PublishFollow, ReadsLinesAsWindowsWritesThem) {
  std::string line = started("alice");
  line.insert(line.size() - 1, "\r");
  const Ran ran = pipe_in("\xEF\xBB\xBF" + line + "\r\n" + stopped("alice"));
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(seqs("alice"), seq_range(1, 2));
}

TEST_F(PublishFollow, TakesNumberedLinesOutOfOrderAndRepeated) {
  const std::string first = started("alice", R"(,"seq":1)");
  const Ran ran =
      pipe_in(first + note("alice", "c", R"(,"seq":3)") + note("alice", "b", R"(,"seq":2)") + first);
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(seqs("alice"), seq_range(1, 3));
  EXPECT_THAT(seqs("alice~2"), testing::IsEmpty());
}

TEST_F(PublishFollow, WarnsOnceOfAMisspeltFieldAndKeepsIt) {
  const std::string line = note("alice", "hi", R"(,"frme":1)");
  const Ran ran = pipe_in(line + line);
  EXPECT_EQ(ran.err, "warning: standard input:1: unknown field \"frme\" is kept, but not checked\n");
  EXPECT_THAT(exported(), HasSubstr(R"("frme":1)"));
}

TEST_F(PublishFollow, StoresALongTraceOfNamesThatNeverRepeat) {
  std::string lines;
  for (int row = 0; row < 70'000; ++row)
    lines += fmt::format(R"({{"source":"alice","type":"actor_destroyed","actor":"row{}"}})", row) + '\n';
  EXPECT_EQ(pipe_in(lines).status, 0);
  EXPECT_TRUE(exported() == run_hindsight({"export", "-"}, lines).out);
}

TEST_F(PublishFollow, StartedAgainOnTheSameFileStoresEachEventOnce) {
  append(started("alice") + "oops\n" + note("alice"));
  for (const std::size_t stored : {2, 3}) {
    Running follower(command(trace));
    ASSERT_TRUE(eventually([&] { return seqs("alice").size() == stored; }));
    EXPECT_EQ(stop(follower), 3);
    append(note("alice"));
  }
  EXPECT_THAT(seqs("alice"), ElementsAre(1, 3, 4));
}

TEST_F(PublishFollow, GoesOnThroughARotationAndALongerCopy) {
  append(started("alice"));
  Running follower(command(trace));
  ASSERT_TRUE(comes_to_hold("alice", 1));
  std::filesystem::rename(write_file(scratch / "copy", started("alice") + note("alice")), trace);
  ASSERT_TRUE(comes_to_hold("alice", 2));
  EXPECT_EQ(follower.err(), "");
  append(note("alice", "last of the old file"));
  std::filesystem::rename(trace, scratch / "rotated");
  append(stopped("alice"));
  EXPECT_TRUE(comes_to_hold("alice", 4));
  EXPECT_EQ(stop(follower), 0);
}

TEST_F(PublishFollow, GoesOnWhenTheFileIsTruncatedUnderItsWriter) {
  File writer(trace, O_WRONLY | O_CREAT);
  writer.write(started("alice") + std::string(2'000'000, '\n') + note("alice"));
  Running follower(command(trace));
  ASSERT_TRUE(comes_to_hold("alice", 2));
  std::filesystem::resize_file(trace, 0);
  writer.write(stopped("alice"));
  EXPECT_TRUE(comes_to_hold("alice", 3));
  EXPECT_EQ(stop(follower), 0);
}

TEST_F(PublishFollow, AGameThatRewritesItsFileIsANewSourceThatItsServerNames) {
  append(started("alice", R"(,"seq":1)") + note("alice", "first run"));
  Running follower(command(trace));
  ASSERT_TRUE(comes_to_hold("alice", 2));
  write_file(trace, started("alice", R"(,"seq":1)") + note("alice", "second run") +
                        R"({"source":"server","type":"window_closed","key":1,"client":"alice"})" + "\n");
  EXPECT_TRUE(comes_to_hold("alice~2", 2));
  EXPECT_EQ(stop(follower), 0);
  EXPECT_THAT(follower.err(), HasSubstr("truncated or replaced"));
  EXPECT_THAT(exported(), HasSubstr(R"("client":"alice~2")"));
}

TEST_F(PublishFollow, ASecondRunUnderTheSameNamesIsRefusedAndNeverJoinedToTheFirst) {
  ASSERT_EQ(pipe_in(started("alice") + note("alice", "first run")).status, 0);
  // The gap puts its last event in a batch that overlaps nothing.
  const std::string second =
      started("alice") + note("alice", "second run") + note("alice", "", R"(,"seq":9)");
  const Ran ran = pipe_in(second);
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("event #2 of source \"alice\""), HasSubstr("--as-match")));
  EXPECT_EQ(pipe_in(second, {"--as-match", "again"}).status, 0);
  EXPECT_EQ(seqs("alice"), seq_range(1, 2));
  EXPECT_THAT(stored_seqs(log, "again", "alice"), ElementsAre(1, 2, 9));
}

TEST_F(PublishFollow, RenamesOneMatchAndNeverMergesTwo) {
  const std::string lines = note("alice", "a", R"(,"match":"a")") + note("alice", "b", R"(,"match":"b")");
  EXPECT_THAT(pipe_in(lines, {"--as-match", "first"}).err, HasSubstr("choose one with --match"));
  EXPECT_EQ(pipe_in(lines, {"--as-match", "second", "--match", "b"}).status, 0);
  EXPECT_THAT(stored_seqs(log, "first", "alice"), ElementsAre(1));
  EXPECT_THAT(run_hindsight({"export", log, "--match", "second"}).out, HasSubstr(R"("text":"b")"));
}

TEST_F(PublishFollow, KeepsLinesWhileTheRecorderIsAway) {
  recorder.stop(SIGKILL);
  append(started("alice"));
  Running follower(command(trace, {"--timeout", "0.1"}));
  ASSERT_TRUE(eventually([&] { return follower.err().find("events are kept") != std::string::npos; }));
  append(stopped("alice"));
  recorder.start();
  EXPECT_TRUE(comes_to_hold("alice", 2));
}

TEST_F(PublishFollow, SaysHowMuchIsNotStoredIfTheRecorderNeverComes) {
  recorder.stop(SIGTERM);
  const Ran ran = pipe_in(started("alice") + stopped("alice"), {"--timeout", "0.2"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("2 events not stored"));
}

TEST_F(PublishFollow, RefusesWhatItCannotFollow) {
  EXPECT_THAT(run_hindsight(command(trace)).err, HasSubstr("cannot open " + trace));
  EXPECT_THAT(run_hindsight(command(log)).err, HasSubstr("Is a directory"));
  EXPECT_THAT(run_hindsight(command(trace, {trace})).err, HasSubstr("takes one trace"));
  EXPECT_THAT(pipe_in("", {"--since", "1h"}).err, HasSubstr("cannot take --label, --since"));
}

}  // namespace
}  // namespace hindsight::test

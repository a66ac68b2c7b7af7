#include <gmock/gmock.h>

#include <filesystem>

#include "storage/log/log_reader.hpp"
#include "storage/log/log_writer.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

// It was stored by log format 1, and must never be made again. It has every codec, a pruning, live findings,
// a named subscriber, and the end that a killed recorder leaves.
struct LogOfFormatOne : testing::Test {
  LogOfFormatOne() { std::filesystem::copy(fixture + "log", log, std::filesystem::copy_options::recursive); }

  std::string fixture = HINDSIGHT_SOURCE_DIR "/tests/data/log-format-1/";
  TemporaryDirectory scratch;
  std::string log = scratch / "log";
};

TEST_F(LogOfFormatOne, OpensWholeAndCanBeAppendedTo) {
  EXPECT_EQ(run_hindsight({"export", log}).out, read_file(fixture + "events.jsonl"));
  EXPECT_EQ(run_hindsight({"import", fixture + "../traces/divergence.jsonl", "--log", log}).status, 0);
  const Ran audit = run_hindsight({"audit", "verify", log, "--checkpoint", fixture + "checkpoint.txt",
                                   "--verifier", fixture + "verifier.txt"});
  EXPECT_EQ(audit.status, 0) << audit.out << audit.err;
}

TEST_F(LogOfFormatOne, TakesTheNewFormatOnlyFromAWriterAndItsReadersFollow) {
  storage::LogReader reader(log);
  const storage::Envelope last = stored_envelope(log, reader.view().size() - 1);
  EXPECT_THAT(read_file(log + "/HINDSIGHT"), testing::StartsWith("format 1\n"));
  const storage::SourceId source = reader.view().find_source(last.match, last.source).value();
  const Seq next = reader.view().last_seq(source) + 1;
  {
    storage::LogWriter writer(log);
    writer.store(notes(last.match, last.source, next, next).bytes);
    writer.commit();
    reader.refresh();
    EXPECT_EQ(reader.view().last_seq(source), next);
  }
  EXPECT_THAT(read_file(log + "/HINDSIGHT"), testing::StartsWith("format 2\n"));
  EXPECT_EQ(stored_envelope(log, reader.view().size() - 1).source, last.source);
  EXPECT_EQ(stored_seqs(log, last.match, last.source), seq_range(1, next));

  const std::string events = run_hindsight({"export", log}).out;
  for (const char* command : {"backup", "salvage"}) {
    EXPECT_EQ(run_hindsight({command, log, "--to", scratch / command}).status, 0);
    EXPECT_EQ(run_hindsight({"export", scratch / command}).out, events) << command;
  }
  EXPECT_EQ(run_hindsight({"prune", log, "--match", last.match}).status, 0);
  EXPECT_EQ(run_hindsight({"audit", "verify", log, "--checkpoint", fixture + "checkpoint.txt"}).status, 0);
}

TEST_F(LogOfFormatOne, DropsItsOwnEventsWhenTheyComeAgain) {
  const std::string before = run_hindsight({"audit", "checkpoint", log}).out;
  EXPECT_EQ(run_hindsight({"import", fixture + "events.jsonl", "--log", log}).status, 0);
  EXPECT_EQ(run_hindsight({"audit", "checkpoint", log}).out, before);
}

TEST_F(LogOfFormatOne, HasAProofThatStillHolds) {
  EXPECT_EQ(
      run_hindsight({"audit", "check", fixture + "proof.txt", "--verifier", fixture + "verifier.txt"}).status,
      0);
}

TEST_F(LogOfFormatOne, KeepsItsFindingsAndItsSubscribersPlace) {
  const RecorderProcess recorder(log);
  EXPECT_THAT(run_hindsight({"subscribe", recorder.endpoint(), "--findings", "--no-follow"}).out,
              testing::StartsWith(read_file(fixture + "findings.jsonl")));
  EXPECT_EQ(run_hindsight({"subscribe", recorder.endpoint(), "--name", "archive", "--no-follow"}).out,
            run_hindsight({"export", log, "--match", "late"}).out);
}

}  // namespace
}  // namespace hindsight::test

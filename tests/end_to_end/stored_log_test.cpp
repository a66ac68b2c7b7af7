#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "storage/log/log_reader.hpp"
#include "storage/log/log_writer.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;

// A copy of the log that a release stored, beside the other files that it wrote. None of them may ever be
// made again. Each log has a pruning, live findings, a named subscriber, and the end that a killed recorder
// leaves.
struct StoredLog : testing::Test {
  explicit StoredLog(int format)
      : fixture(fmt::format("{}/tests/data/log-format-{}/", HINDSIGHT_SOURCE_DIR, format)) {
    std::filesystem::copy(fixture + "log", log, std::filesystem::copy_options::recursive);
  }

  Ran check(const char* proof) const {
    return run_hindsight({"audit", "check", fixture + proof, "--verifier", fixture + "verifier.txt"});
  }

  std::string fixture;
  TemporaryDirectory scratch;
  std::string log = scratch / "log";
};

struct LogOfEachFormat : testing::WithParamInterface<int>, StoredLog {
  LogOfEachFormat() : StoredLog(GetParam()) {}
};

INSTANTIATE_TEST_SUITE_P(Released, LogOfEachFormat, testing::Values(1, 2), testing::PrintToStringParamName());

// It has each of that format's codecs.
struct LogOfFormatOne : StoredLog {
  LogOfFormatOne() : StoredLog(1) {}
};

// It has every type of event, a batch stored as sent, runs and a journal; and a group, a hold, and a request
// to prune that the recorder never saw.
struct LogOfFormatTwo : StoredLog {
  LogOfFormatTwo() : StoredLog(2) {}
};

TEST_P(LogOfEachFormat, OpensWholeAndCanBeAppendedTo) {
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

TEST_P(LogOfEachFormat, DropsItsOwnEventsWhenTheyComeAgain) {
  const std::string before = run_hindsight({"audit", "checkpoint", log}).out;
  EXPECT_EQ(run_hindsight({"import", fixture + "events.jsonl", "--log", log}).status, 0);
  EXPECT_EQ(run_hindsight({"audit", "checkpoint", log}).out, before);
}

TEST_P(LogOfEachFormat, HasAProofThatStillHolds) { EXPECT_EQ(check("proof.txt").status, 0); }

TEST_P(LogOfEachFormat, HasAPublishersFileThatIsReadWhole) {
  const Ran ran = run_hindsight({"export", fixture + "play.hsb"});
  EXPECT_EQ(ran.out, read_file(fixture + "play.jsonl"));
  EXPECT_EQ(ran.err, "");
}

TEST_P(LogOfEachFormat, KeepsItsFindingsAndItsSubscribersPlace) {
  const RecorderProcess recorder(log);
  EXPECT_THAT(run_hindsight({"subscribe", recorder.endpoint(), "--findings", "--no-follow"}).out,
              testing::StartsWith(read_file(fixture + "findings.jsonl")));
  EXPECT_EQ(run_hindsight({"subscribe", recorder.endpoint(), "--name", "archive", "--no-follow"}).out,
            run_hindsight({"export", log, "--match", "late"}).out);
}

TEST_F(LogOfFormatTwo, HasAStatementAndABaselineThatStillHold) {
  EXPECT_EQ(check("statement.txt").status, 0);
  EXPECT_EQ(run_hindsight({"verify", log, "--match", "late"}).status, 1);
  EXPECT_EQ(run_hindsight({"verify", log, "--match", "late", "--baseline", fixture + "baseline.txt"}).status,
            0);
}

TEST_F(LogOfFormatTwo, KeepsItsHoldAndItsGroupsPlace) {
  EXPECT_THAT(run_hindsight({"hold", "list", log}).out, testing::ContainsRegex("held .*an appeal"));
  const RecorderProcess recorder(log);
  EXPECT_THAT(run_hindsight({"subscriptions", recorder.endpoint(), "--format", "json"}).out,
              HasSubstr(R"("kind":"group","name":"workers","position":273,)"));
}

TEST_F(LogOfFormatTwo, HasItsRequestCarriedOut) {
  const RecorderProcess recorder(log);
  EXPECT_TRUE(eventually([this] {
    return testing::Value(run_hindsight({"export", log, "--match", "doomed"}).err, HasSubstr("pruned"));
  }));
}

}  // namespace
}  // namespace hindsight::test

#include <gmock/gmock.h>

#include <filesystem>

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

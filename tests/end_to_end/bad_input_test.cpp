#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

void expect_one_line(const std::vector<std::string>& arguments, const std::string& cause) {
  const Ran ran = run_hindsight(arguments);
  EXPECT_EQ(ran.status, 2) << cause;
  EXPECT_EQ(ran.out, "");
  EXPECT_THAT(ran.err, testing::AllOf(testing::StartsWith("error: "), testing::HasSubstr(cause)));
  EXPECT_EQ(std::ranges::count(ran.err, '\n'), 1) << ran.err;
}

TEST(BadInput, GetsOneClearLineAndExitsTwo) {
  const TemporaryDirectory scratch;
  const std::string trace = write_file(scratch / "one.jsonl", R"({"source":"a","type":"note","text":"x"})");
  const std::string any_port = "tcp://127.0.0.1:*";
  RecorderProcess recorder(scratch / "log");
  expect_one_line({"verify", scratch / "missing\x1B[2J"}, "missing\\x1b[2J: No such file");
  const TemporaryDirectory unrelated;
  write_file(unrelated / "README", "Nothing here.");
  expect_one_line({"verify", unrelated.path()}, "is not a Hindsight log");
  expect_one_line({"verify", scratch / "log"}, "holds no events");
  expect_one_line({"record", "--log", scratch.path(), "--listen", any_port}, "is not empty");
  expect_one_line({"record", "--log", scratch / "other", "--listen", recorder.endpoint()}, "already in use");
  expect_one_line({"record", "--log", scratch / "other", "--listen", "tcp://127.0.0.1:70000"}, "65535");
  expect_one_line({"record", "--log", scratch / "log", "--listen", any_port}, "is in use");
  expect_one_line(
      {"import", write_file(scratch / "bad", read_file(trace) + "\n{}\n"), "--log", scratch / "other"},
      "bad:2");
  expect_one_line({"prune", scratch / "other", "--older-than", "1d"}, "No such file");
  expect_one_line({"verify", trace, "--since", "yesterday"}, "--since takes");
  expect_one_line({"verify", trace, "--max-findings", "-1"}, "whole number");
  expect_one_line({"audit"}, "hindsight audit --help");
  expect_one_line({"verfy", trace}, R"(no command "verfy"; hindsight --help)");
  expect_one_line({"audit", "proof", trace}, R"(no command "proof"; hindsight audit --help)");
  expect_one_line({"backup", trace, "more", "--to", "copy"}, "more; see hindsight backup --help");
  EXPECT_FALSE(std::filesystem::exists(scratch / "other"));
  EXPECT_EQ(recorder.stop(SIGTERM), 0);
  expect_one_line({"publish", trace, "--to", recorder.endpoint(), "--timeout", "0.3"},
                  "nothing answers at " + recorder.endpoint());
}

TEST(BadInput, AnOutputNeverOverwritesAnInput) {
  const TemporaryDirectory scratch;
  const std::string line = R"({"source":"a","type":"note","text":"x"})";
  const std::string trace = write_file(scratch / "one.jsonl", line);
  const std::string log = scratch / "log";
  std::filesystem::create_symlink(trace, scratch / "link");
  ASSERT_EQ(run_hindsight({"import", trace, "--log", log}).status, 0);
  expect_one_line({"export", trace, "-o", trace}, "it is the input");
  expect_one_line({"verify", trace, "-o", scratch / "link"}, "it is the input");
  expect_one_line({"shrink", trace, "--rule", "no-answer", "-o", log + "/../one.jsonl"}, "it is the input");
  expect_one_line({"export", log, "-o", log + "/CURRENT"}, "it is inside the input");
  expect_one_line({"audit", "prove", log, "--source", "a", "--seq", "1", "-o", log + "/proof"},
                  "it is inside the input");
  EXPECT_EQ(read_file(trace), line);
  EXPECT_EQ(run_hindsight({"export", log, "-o", log + ".jsonl"}).status, 0);
}

TEST(BadInput, ALogWhoseMarkerIsCutShortOrGoneIsDamagedAndSaysWhatToDo) {
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  ASSERT_EQ(run_hindsight({"simulate", "--log", log, "--seconds", "1"}).status, 0);
  std::filesystem::resize_file(log + "/HINDSIGHT", 20);
  expect_one_line({"verify", log}, "HINDSIGHT file cannot be read; hindsight salvage");
  std::filesystem::remove(log + "/HINDSIGHT");
  expect_one_line({"verify", log}, "HINDSIGHT file is missing; hindsight salvage");
  EXPECT_EQ(run_hindsight({"salvage", log, "--to", scratch / "rescued"}).status, 0);
}

TEST(BadInput, AnIpcPathIsTakenOnlyFromAListenerThatHasDied) {
  const TemporaryDirectory scratch;
  const std::string endpoint = "ipc://" + (scratch / "socket");
  const std::string file = write_file(scratch / "file", "mine");
  Running first({"record", "--log", scratch / "log", "--listen", endpoint});
  first->read_endpoint();
  expect_one_line({"record", "--log", scratch / "other", "--listen", endpoint}, "already in use");
  expect_one_line({"server", "--listen", endpoint}, "already in use");
  expect_one_line({"record", "--log", scratch / "other", "--listen", "ipc://" + file}, "there is a file");
  EXPECT_EQ(read_file(file), "mine");
  EXPECT_EQ(run_hindsight({"subscribe", endpoint, "--no-follow"}).status, 0);
  first->signal(SIGKILL);
  first->wait();
  EXPECT_EQ(Running({"record", "--log", scratch / "log", "--listen", endpoint})->read_endpoint(), endpoint);
}

TEST(BadInput, AClosedPipeStopsAnExportQuietly) {
  const TemporaryDirectory scratch;
  ASSERT_EQ(run_hindsight({"simulate", "--log", scratch / "log"}).status, 0);
  const Ran ran =
      run_program({"sh", "-c", R"("$0" export "$1" | head -n 1)", HINDSIGHT_PROGRAM, scratch / "log"});
  EXPECT_THAT(ran.out, testing::HasSubstr("source_started"));
  EXPECT_EQ(ran.err, "");
}

}  // namespace
}  // namespace hindsight::test

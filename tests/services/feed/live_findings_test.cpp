#include <gmock/gmock.h>
#include <simdjson.h>

#include <csignal>
#include <deque>
#include <random>

#include "replay/input/recording.hpp"
#include "replay/live/live_verifier.hpp"
#include "schemas/batch/batch_encoder.hpp"
#include "schemas/batch_tools/batch_reader.hpp"
#include "schemas/batch_tools/batching_sink.hpp"
#include "services/game/play/simulation.hpp"
#include "storage/log/log_reader.hpp"
#include "storage/log/log_writer.hpp"
#include "tests/services/feed/live_recorder.hpp"

namespace hindsight::test {
namespace {

std::vector<std::string> offline_ids(const std::string& log) {
  simdjson::dom::parser parser;
  const simdjson::dom::element report =
      parser.parse(run_hindsight({"verify", log, "--format", "json", "--max-findings", "0"}).out);
  std::vector<std::string> ids;
  for (const simdjson::dom::element finding : report["findings"]) ids.emplace_back(finding["id"]);
  return ids;
}

std::vector<std::string> replayed_ids(const LiveRecorder& recorder) {
  Subscriber subscriber = recorder.subscribe({.follow = false, .events = false, .findings = true});
  std::vector<std::string> ids;
  while (const Message* message = subscriber.next(kLongWait)) {
    if (message->kind == Message::Kind::finding) ids.emplace_back(message->finding.id);
  }
  return ids;
}

// Every sample as a match of its own, in batches of three events.
std::vector<SealedBatch> sample_batches() {
  const TemporaryDirectory directory;
  const std::string log = directory / "log";
  std::string traces;
  for (const auto& file : std::filesystem::directory_iterator(HINDSIGHT_SOURCE_DIR "/tests/data/traces")) {
    if (file.path().extension() != ".jsonl") continue;
    std::istringstream lines(read_file(file.path()));
    for (std::string line; std::getline(lines, line);) {
      if (line.find("\"match\"") == std::string::npos)
        line.insert(1, R"("match":")" + file.path().stem().string() + "\",");
      traces += line + "\n";
    }
  }
  EXPECT_EQ(run_hindsight({"import", "-", "--log", log}, traces).status, 0);
  std::vector<SealedBatch> batches;
  BatchEncoder encoder([&](SealedBatch batch) { batches.push_back(std::move(batch)); }, 3);
  const replay::Recording recording({&log, 1});
  for (std::size_t place = 0; place < recording.size(); ++place) {
    const auto match = recording.open(place);
    for (std::size_t source = 0; source < match->sources().size(); ++source) {
      encoder.start(match->name(), match->sources()[source].text());
      for (const auto events = match->read(source); const Event* event = events->next();) encoder.add(*event);
    }
    encoder.seal();
  }
  return batches;
}

// With no tail the verifier is as good as far behind, and with a small one it goes between memory and the
// log.
TEST(LiveFindings, AreTheSameFromMemoryAndFromTheLog) {
  std::vector<SealedBatch> batches = sample_batches();
  std::ranges::sort(batches, {}, [](const SealedBatch& batch) {
    return std::tie(batch.header.first_seq, batch.header.match, batch.header.source);
  });
  std::mt19937 random(1);
  for (int swaps = 0; swaps < 30; ++swaps)
    std::swap(batches[random() % batches.size()], batches[random() % batches.size()]);
  for (const std::size_t tail_bytes : {std::size_t{0}, std::size_t{8000}, storage::kDefaultTailBytes}) {
    const TemporaryDirectory scratch;
    const std::string log = scratch / "log";
    storage::Tail tail(tail_bytes);
    storage::LogWriter writer(
        log, {.repack_bytes = 3000, .on_append = std::bind_front(&storage::Tail::append, &tail)});
    storage::History history(log, tail);
    std::set<std::string> ids;
    const WallTime now = wall_clock_now();
    replay::LiveVerifier verifier(
        history, {},
        {[&ids](const replay::Finding& finding) { ids.insert(finding.id()); }, [](auto...) {},
         [](const replay::LiveProblem& problem) { ADD_FAILURE() << problem.text; }},
        now);
    for (const SealedBatch& batch : batches) {
      writer.store(batch.bytes);
      const bool is_last = &batch == &batches.back();
      if (random() % 5 != 0 && !is_last) continue;
      writer.commit();
      tail.mark_durable(writer.tree().size());
      if (random() % 5 == 0 || is_last) verifier.work(now);
    }
    verifier.finish();
    EXPECT_THAT(offline_ids(log), testing::UnorderedElementsAreArray(ids)) << tail_bytes;
  }
}

TEST(LiveFindings, AreTheSameWhenSeveralThreadsCatchUp) {
  for (const std::size_t tail_bytes : {std::size_t{0}, storage::kDefaultTailBytes}) {
    const TemporaryDirectory scratch;
    const std::string log = scratch / "log";
    storage::Tail tail(tail_bytes);
    storage::LogWriter writer(log, {.on_append = std::bind_front(&storage::Tail::append, &tail)});
    std::uint64_t events = 0;
    const BatchEncoder::Output store = [&](SealedBatch batch) {
      events += writer.store(std::move(batch.bytes));
    };
    for (std::uint64_t seed = 1; seed <= 12; ++seed) {
      std::deque<BatchingSink> sinks;
      game::simulate({.seed = seed, .seconds = 60, .bug = "blocking-roar"}, [&](std::string_view source) {
        return &sinks.emplace_back(std::to_string(seed), source, store, 10);
      });
      for (BatchingSink& sink : sinks) sink.seal();
    }
    ASSERT_GT(events, 150'000) << "too few to be worth three threads";
    writer.commit();
    tail.mark_durable(writer.tree().size());

    storage::History history(log, tail);
    std::vector<std::string> ids;
    replay::LiveVerifier verifier(
        history, {.threads = 3},
        {[&ids](const replay::Finding& finding) { ids.push_back(finding.id()); }, [](auto...) {},
         [](const replay::LiveProblem& problem) { ADD_FAILURE() << problem.text; }},
        wall_clock_now());
    EXPECT_FALSE(verifier.work(wall_clock_now()));
    verifier.finish();
    EXPECT_GT(ids.size(), 12);
    EXPECT_THAT(offline_ids(log), testing::UnorderedElementsAreArray(ids)) << tail_bytes;
  }
}

TEST(LiveFindings, EqualTheOfflineOnesThoughBatchesComeInAnyOrderAndTheRecorderIsKilled) {
  std::vector<SealedBatch> batches = sample_batches();
  std::sort(batches.begin(), batches.end(), [](const auto& a, const auto& b) { return a.bytes < b.bytes; });
  std::shuffle(batches.begin(), batches.end(), std::mt19937(7));
  const auto middle = batches.begin() + std::ssize(batches) / 2;
  LiveRecorder recorder;
  recorder.send({batches.begin(), middle});
  EXPECT_THAT(replayed_ids(recorder), testing::Not(testing::IsEmpty()));
  recorder.process.stop(SIGKILL);
  recorder.process.start();
  recorder.send({middle, batches.end()});
  const std::vector<std::string> expected = offline_ids(recorder.log);
  EXPECT_GT(expected.size(), 30);
  EXPECT_THAT(replayed_ids(recorder), testing::UnorderedElementsAreArray(expected));

  const std::vector<std::string> before = replayed_ids(recorder);
  recorder.process.stop(SIGTERM);
  recorder.process.start();
  EXPECT_EQ(replayed_ids(recorder), before);
}

TEST(LiveFindings, ComeAfterTheirEventsAndANameGetsEachOnce) {
  const LiveRecorder recorder;
  for (const char* match : {"first", "second"}) {
    Subscriber subscriber = recorder.subscribe({.name = "alerts", .findings = true});
    recorder.publish(sample_trace("missing-rollback"), match);
    EXPECT_EQ(next_seqs(subscriber, 9), seq_range(1, 9));
    const Message* message = subscriber.next(kLongWait);
    ASSERT_NE(message, nullptr);
    EXPECT_EQ(message->match, match);
    EXPECT_EQ(message->finding.rule, "missing-rollback");
    EXPECT_EQ(message->finding.seq, 7);
    EXPECT_TRUE(subscriber.acknowledge(kLongWait));
  }
}

TEST(LiveFindings, ASilentSourceIsReportedAndIsCheckedAgainIfItComesBack) {
  const LiveRecorder recorder({"--silence", "0.1"});
  Subscriber subscriber = recorder.subscribe({.events = false, .findings = true});
  const std::string trace = sample_trace("missing-rollback");
  recorder.publish(trace.substr(0, trace.find(R"({"source":"alice","frame":7)")), "m");
  const Message* message = subscriber.next(kLongWait);
  ASSERT_NE(message, nullptr);
  EXPECT_EQ(message->kind, Message::Kind::let_go);
  EXPECT_EQ(message->last_seq, 6);
  recorder.publish(trace, "m");
  message = subscriber.next(kLongWait);
  ASSERT_NE(message, nullptr);
  EXPECT_THAT(offline_ids(recorder.log), testing::ElementsAre(message->finding.id));
}

TEST(LiveFindings, AreNotSkippedInALogThatWentBackAndHasGrownAgain) {
  LiveRecorder recorder;
  recorder.publish(sample_trace("double-verdict"), "lost");
  ASSERT_THAT(replayed_ids(recorder), testing::SizeIs(1));
  recorder.process.stop(SIGTERM);

  const std::string restored = recorder.directory / "restored";
  for (const char* match : {"a", "b", "c"})
    run_hindsight({"import", "-", "--log", restored, "--as-match", match}, sample_trace("missing-rollback"));
  std::filesystem::rename(recorder.log + "/feed", restored + "/feed");
  std::filesystem::remove_all(recorder.log);
  std::filesystem::rename(restored, recorder.log);
  recorder.process.start();
  EXPECT_THAT(replayed_ids(recorder), testing::IsSupersetOf(offline_ids(recorder.log)));
}

TEST(LiveFindings, AreRefusedByARecorderThatDoesNotVerify) {
  const LiveRecorder recorder({"--no-verify"});
  EXPECT_THAT(error_of([&] { recorder.subscribe({.findings = true}); }), testing::HasSubstr("--no-verify"));
}

TEST(VerifyFollow, PrintsOldAndThenNewFindingsAsVerifyDoes) {
  const LiveRecorder recorder;
  recorder.publish(sample_trace("missing-rollback"), "old");
  Running following({"verify", recorder.log, "--follow", "--format", "json"});
  const std::string first = following->read_line().value();
  recorder.publish(sample_trace("double-verdict"), "young");
  const std::string second = following->read_line().value();
  EXPECT_THAT(run_hindsight({"verify", recorder.log, "--format", "json"}).out,
              testing::HasSubstr("\"findings\":[" + first + "," + second + "]"));
  following->signal(SIGINT);
  EXPECT_EQ(following->wait(), 1);
  EXPECT_THAT(run_hindsight({"verify", "-", "--follow"}).err, testing::HasSubstr("one log directory"));
}

TEST(VerifyFollow, TellsWhatWasNotCheckedOnceThoughTheMatchsNameIsUsedAgain) {
  const LiveRecorder recorder;
  Running following({"verify", recorder.log, "--follow"});
  const auto notes_of = [&](const std::string& source) {
    const std::string all = following.err();
    int count = 0;
    for (auto at = all.find(source); at != std::string::npos; at = all.find(source, at + 1)) ++count;
    return count;
  };
  for (const std::string source : {"first", "second", "third"}) {
    recorder.publish(fmt::format(R"({{"source":"{0}","type":"source_started","role":"client","partial":true}}
{{"source":"{0}","type":"source_stopped"}})",
                                 source),
                     "reused");
    ASSERT_TRUE(eventually([&] { return notes_of("reused, " + source) != 0; })) << following.err();
  }
  following->signal(SIGINT);
  following->wait();
  EXPECT_EQ(notes_of("reused, first"), notes_of("reused, third")) << following.err();
}

TEST(Following, FailsOnWhatVerifyFailsOn) {
  for (const char* sample :
       {"legal-confirmed", "incomplete-cut-off", "incomplete-joined-late", "no-answer", "wrong-amount"}) {
    const TemporaryDirectory directory;
    const std::string log = directory / "log";
    ASSERT_EQ(run_hindsight({"import", "-", "--log", log}, sample_trace(sample)).status, 0);
    // The finding of a second match shows that the follower has started.
    ASSERT_EQ(run_hindsight({"import", "-", "--log", log, "--as-match", "marker"},
                            sample_trace("prediction-skipped"))
                  .status,
              0);
    for (const char* fail_on : {"incomplete", "error"}) {
      Running following({"verify", log, "--follow", "--format", "json", "--fail-on", fail_on});
      following->read_line();
      following->signal(SIGINT);
      following->read_rest();
      EXPECT_EQ(following->wait(), run_hindsight({"verify", log, "--fail-on", fail_on}).status)
          << sample << " " << fail_on;
    }
  }
}

}  // namespace
}  // namespace hindsight::test

#include <gmock/gmock.h>

#include <csignal>

#include "services/net/connect/connection.hpp"
#include "services/subscriber/feed_protocol.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/tail/tail.hpp"
#include "tests/services/feed/live_recorder.hpp"

namespace hindsight::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> senders(Subscriber subscriber) {
  std::vector<std::string> found;
  while (const Message* message = subscriber.next(kLongWait))
    found.push_back(std::string(message->match) + " " + std::string(message->source));
  EXPECT_TRUE(subscriber.finished());
  return found;
}

TEST(Subscription, AnAppendInTheMiddleOfCatchUpIsNeitherMissedNorRepeated) {
  LiveRecorder recorder;
  recorder.send(note_batches("m", "a", 1, 20'000, 100));
  recorder.process.stop(SIGTERM);  // So that history comes from the disk.
  recorder.process.start();
  Subscriber subscriber = recorder.subscribe();
  EXPECT_EQ(next_seqs(subscriber, 100), seq_range(1, 100));
  recorder.send(note_batches("m", "a", 20'001, 21'000, 100));
  EXPECT_EQ(next_seqs(subscriber, 20'900), seq_range(101, 21'000));
  recorder.send({notes("m", "a", 21'001, 21'002)});
  EXPECT_THAT(next_seqs(subscriber, 2), ElementsAre(21'001, 21'002));
}

TEST(Subscription, OnePausedThroughAHundredThousandEventsLosesNoneAndHoldsNothingUp) {
  const LiveRecorder recorder;
  Subscriber subscriber = recorder.subscribe();
  EXPECT_EQ(subscriber.next(std::chrono::milliseconds(0)), nullptr);
  // Long notes, so that the oldest leave the recorder's memory.
  std::vector<SealedBatch> batches;
  for (Seq first = 1; first <= 100'000; first += 1000)
    batches.push_back(notes("m", "a", first, first + 999, std::string(200, 'x')));
  recorder.send(batches);
  EXPECT_EQ(next_seqs(subscriber, 100'000), seq_range(1, 100'000));
}

TEST(Subscription, ANameResumesTwiceFromWhatItAcknowledged) {
  LiveRecorder recorder;
  recorder.send(note_batches("m", "a", 1, 50, 10));
  for (const Seq first : {1, 11, 21}) {
    Subscriber subscriber = recorder.subscribe({.name = "archive"});
    EXPECT_EQ(next_seqs(subscriber, 10), seq_range(first, first + 9));
    EXPECT_TRUE(subscriber.acknowledge(kLongWait));
    next_seqs(subscriber, 10);
    recorder.process.stop(SIGKILL);
    recorder.process.start();
  }
  Subscriber other = recorder.subscribe({.name = "other"});
  EXPECT_EQ(next_seqs(other, 10), seq_range(1, 10));
}

TEST(Subscription, ANameResumesAfterEachMessageOfAPageWithFindings) {
  const LiveRecorder recorder;
  for (const char* match : {"m1", "m2"}) recorder.publish(sample_trace("missing-rollback"), match);
  const auto describe = [](const Message& message) {
    return fmt::format("{} {} {}", message.match, message.first_seq, message.finding.rule);
  };
  std::vector<std::string> at_once;
  Subscriber whole = recorder.subscribe({.follow = false, .findings = true});
  while (const Message* message = whole.next(kLongWait)) at_once.push_back(describe(*message));
  ASSERT_EQ(at_once.size(), 4);
  std::vector<std::string> one_by_one;
  while (one_by_one.size() <= at_once.size()) {
    Subscriber subscriber = recorder.subscribe({.name = "n", .follow = false, .findings = true});
    const Message* message = subscriber.next(kLongWait);
    if (message == nullptr) break;
    one_by_one.push_back(describe(*message));
    ASSERT_TRUE(subscriber.acknowledge(kLongWait));
  }
  EXPECT_THAT(one_by_one, testing::UnorderedElementsAreArray(at_once));
}

TEST(Subscription, ManyThatKeepUpEachGetTheLastBatchOfABurst) {
  const LiveRecorder recorder;
  std::vector<Subscriber> subscribers;
  while (subscribers.size() < 20) subscribers.push_back(recorder.subscribe());
  for (Seq seq = 1; seq <= 10; ++seq) {
    for (Subscriber& subscriber : subscribers)
      ASSERT_EQ(subscriber.next(std::chrono::milliseconds(0)), nullptr);
    recorder.send({notes("m", "a", seq, seq)});
    for (Subscriber& subscriber : subscribers) ASSERT_THAT(next_seqs(subscriber, 1), ElementsAre(seq));
  }
}

TEST(Subscription, ANameResumesInABackupOfALiveLog) {
  const LiveRecorder recorder;
  recorder.send(note_batches("m", "a", 1, 20, 10));
  Subscriber subscriber = recorder.subscribe({.name = "archive"});
  next_seqs(subscriber, 10);
  ASSERT_TRUE(subscriber.acknowledge(kLongWait));
  const std::string copy = recorder.directory / "copy";
  ASSERT_EQ(run_hindsight({"backup", recorder.log, "--to", copy}).status, 0);
  const RecorderProcess restored(copy);
  Subscriber resumed({.endpoint = restored.endpoint(), .name = "archive", .patience = kLongWait});
  EXPECT_EQ(next_seqs(resumed, 10), seq_range(11, 20));
}

TEST(Subscription, GoesOnThroughARestartOfTheRecorder) {
  LiveRecorder recorder;
  Subscriber subscriber = recorder.subscribe();
  for (const Seq first : {1, 101, 201}) {
    recorder.send(note_batches("m", "a", first, first + 99, 10));
    EXPECT_EQ(next_seqs(subscriber, 100), seq_range(first, first + 99));
    EXPECT_EQ(subscriber.next(std::chrono::milliseconds(0)), nullptr);
    recorder.process.stop(SIGKILL);
    recorder.process.start();
  }
}

TEST(Subscription, IsRefusedIfAnotherLogTakesTheRecordersPlace) {
  LiveRecorder recorder;
  Subscriber subscriber = recorder.subscribe();
  recorder.process.stop(SIGTERM);
  std::filesystem::remove_all(recorder.log);
  recorder.process.start();
  EXPECT_THAT(error_of([&] { subscriber.next(kLongWait); }), HasSubstr("another log"));
}

TEST(Subscription, SaysThatAPositionWasPrunedAndGoesOn) {
  LiveRecorder recorder;
  recorder.send({notes("old", "a", 1, 5), notes("new", "a", 1, 2)});
  recorder.process.stop(SIGTERM);
  {
    storage::LogWriter log(recorder.log);
    prune_sources(log, {storage::SourceId{0}});
    log.commit();
  }
  recorder.process.start();
  Subscriber subscriber = recorder.subscribe({.follow = false});
  const Message* gone = subscriber.next(kLongWait);
  ASSERT_NE(gone, nullptr);
  EXPECT_EQ(gone->kind, Message::Kind::pruned);
  EXPECT_EQ(gone->last_seq, 5);
  EXPECT_THAT(senders(std::move(subscriber)), ElementsAre("new a"));
  const Ran ran = run_hindsight({"subscribe", recorder.process.endpoint(), "--from", "0", "--no-follow"});
  EXPECT_THAT(ran.err, HasSubstr("positions 0 to 0 was pruned"));
  EXPECT_EQ(std::ranges::count(ran.out, '\n'), 2);
}

TEST(Subscription, StartsWhereItIsToldAndFiltersByWholeNames) {
  const LiveRecorder recorder;
  recorder.send({notes("m1", "alice~3f", 1, 1), notes("m10", "alice", 1, 1), notes("m1", "alicia", 1, 1)});
  EXPECT_THAT(senders(recorder.subscribe({.follow = false, .matches = {"m1"}})),
              ElementsAre("m1 alice~3f", "m1 alicia"));
  EXPECT_THAT(senders(recorder.subscribe({.follow = false, .sources = {"alice"}})),
              ElementsAre("m1 alice~3f", "m10 alice"));
  EXPECT_THAT(senders(recorder.subscribe({.from = 2, .follow = false})), ElementsAre("m1 alicia"));
  EXPECT_THAT(senders(recorder.subscribe({.from = std::nullopt, .follow = false})), ElementsAre());
  EXPECT_THAT(error_of([&] { recorder.subscribe({.from = 4}); }), HasSubstr("past the end"));
}

TEST(Subscription, AKeyReadsOnlyWhatItIsGranted) {
  const TemporaryDirectory keys;
  const auto file = [&](const char* name) { return keys / name; };
  const auto make_key = [&](const char* name) {
    EXPECT_EQ(run_hindsight({"keygen", "-o", file(name)}).status, 0);
    std::string error;
    return curve::read_key_pair(file(name), error).value().public_key;
  };
  const std::string server_key = make_key("server");
  write_file(file("allow"),
             "game " + make_key("game") + " publish * *\nfan " + make_key("fan") + " subscribe open* *\n");
  const LiveRecorder recorder({"--key", file("server"), "--allow", file("allow")});
  for (const char* match : {"secret", "open1"}) {
    const Ran ran = run_hindsight({"publish", "-", "--to", recorder.process.endpoint(), "--as-match", match,
                                   "--server-key", server_key, "--key", file("game")},
                                  sample_trace("missing-rollback"));
    ASSERT_EQ(ran.status, 0) << ran.err;
  }
  EXPECT_THAT(senders(recorder.subscribe(
                  {.credentials = {server_key, file("fan")}, .follow = false, .findings = true})),
              ElementsAre("open1 alice", "open1 alice"));
  EXPECT_THAT(error_of([&] { recorder.subscribe({.credentials = {server_key, file("game")}}); }),
              HasSubstr("may not subscribe"));
}

TEST(Subscription, APageIsOneFrameAndAPeerGetsNoSecondUntilItShowsThatItRead) {
  const LiveRecorder recorder;
  recorder.send(note_batches("m", "a", 1, 3, 1));
  Connection connection({});
  connection.open(recorder.process.endpoint());
  std::string answer;
  const auto ask = [&](const std::string& frame) {
    EXPECT_TRUE(eventually([&] { return connection.send({frame}); }));
    std::optional<std::vector<std::string>> frames;
    EXPECT_TRUE(eventually([&] { return (frames = connection.receive()).has_value(); }));
    EXPECT_EQ(frames.value().size(), 1);
    return feed::decode_page(answer = frames.value().front()).value();
  };
  const std::string log = ask(encode(feed::FeedRequest{.id = 1})).log;
  const std::string fetch = encode(feed::FeedRequest{.id = 2,
                                                     .verb = feed::Verb::fetch,
                                                     .cursor = feed::Cursor(),
                                                     .log = log,
                                                     .events = true,
                                                     .follow = true});
  const feed::Page page = ask(fetch);
  ASSERT_EQ(page.messages.size(), 3);
  EXPECT_EQ(page.messages[1].end, (feed::Cursor{2, 0}));
  EXPECT_EQ(page.cursor.position, 3);
  EXPECT_THAT(ask(fetch).refusal, HasSubstr("token"));
  EXPECT_THAT(ask("\xFF\xFF\xFF\xFFHSRQ and no more").refusal, HasSubstr("malformed"));
}

TEST(SubscribeCommand, PrintsWhatExportDoesAndThenOnlyWhatIsNew) {
  const LiveRecorder recorder;
  recorder.publish(sample_trace("missing-rollback"), "m");
  const std::vector<std::string> command{"subscribe", recorder.process.endpoint(), "--name", "n",
                                         "--no-follow"};
  EXPECT_EQ(run_hindsight(command).out, run_hindsight({"export", recorder.log}).out);
  EXPECT_EQ(run_hindsight(command).out, "");
  Running following({"subscribe", recorder.process.endpoint(), "--name", "n", "--positions"});
  recorder.send({notes("later", "a", 1, 1)});
  EXPECT_THAT(following->read_line().value_or(""), testing::EndsWith(R"("text":"1","position":1})"));
  following->signal(SIGTERM);
  EXPECT_EQ(following->wait(), 0);
  EXPECT_EQ(run_hindsight(command).out, "");
}

TEST(SubscribeCommand, SaysSoIfNoRecorderAnswers) {
  const TemporaryDirectory directory;
  const Ran ran = run_hindsight({"subscribe", "ipc://" + (directory / "none"), "--timeout", "0.3"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("answer"));
}

TEST(FeedProtocol, KeepsTextWithAZeroByteWhole) {
  const std::string text("a\0b", 3);
  const std::string frame = encode(feed::Page{.refusal = text, .log = text});
  const feed::Page page = feed::decode_page(frame).value();
  EXPECT_EQ(page.refusal, text);
  EXPECT_EQ(page.log, text);
}

}  // namespace
}  // namespace hindsight::test

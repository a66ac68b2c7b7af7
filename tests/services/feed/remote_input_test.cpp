// A recorder's address as the input of a command.

#include "services/remote/remote_input.hpp"

#include <csignal>
#include <filesystem>

#include "replay/input/recording.hpp"
#include "services/subscriber/caller.hpp"
#include "tests/services/feed/keyed_recorder.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

replay::Recording open_address(const std::string& address, const replay::Selection& selection = {}) {
  return replay::Recording({&address, 1}, {.selection = selection,
                                           .open_address = [](const std::string& given, const auto& options) {
                                             return remote::open_remote_input(given, {}, options);
                                           }});
}

std::vector<Seq> remaining_seqs(replay::EventCursor& cursor) {
  std::vector<Seq> seqs;
  while (const Event* event = cursor.next()) seqs.push_back(event->seq);
  return seqs;
}

// The command's status and output, with INPUT in place of its input.
std::string outcome(Words words, const std::string& input) {
  words.push_back(input);
  const Ran ran = run_hindsight(words);
  std::string text = fmt::format("{}\n{}{}", ran.status, ran.out, ran.err);
  for (std::size_t at = text.find(input); at != std::string::npos; at = text.find(input))
    text.replace(at, input.size(), "INPUT");
  return text;
}

std::string labelled_start(std::string_view source, std::string_view day, std::string_view build) {
  return fmt::format(
      R"({{"source":"{}","type":"source_started","role":"client","wall_time":"{}T12:00:00Z","labels":{{"build":"{}"}}}})"
      "\n",
      source, day, build);
}

TEST(RemoteInput, EveryCommandGivesWhatItDoesForTheDirectory) {
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
  ::setenv("XDG_CACHE_HOME", (scratch / "cache").c_str(), 1);
  ASSERT_EQ(run_hindsight({"simulate", "--log", log, "--matches", "2", "--seconds", "6", "--bug",
                           "forgotten-undo", "--add-label", "build=7"})
                .status,
            0);
  for (const char* match : {"bug", "gone"})
    run_hindsight({"import", "-", "--log", log, "--as-match", match}, sample_trace("missing-rollback"));
  run_hindsight({"import", "-", "--log", log, "--as-match", "old"}, labelled_start("a", "2020-01-02", "6"));
  ASSERT_EQ(run_hindsight({"prune", log, "--match", "gone"}).status, 0);
  const RecorderProcess recorder(log, {"--no-verify"});
  const std::string gapped = R"({"match":"gap","source":"a","seq":2,"type":"note","text":"x"}
{"match":"gap","source":"a","seq":5,"type":"from_the_future","more":[1]})";
  ASSERT_EQ(run_hindsight({"publish", "-", "--to", recorder.endpoint()}, gapped).status, 0);

  const std::vector<std::pair<Words, std::string>> cases{
      {{"verify"}, "missing-rollback"},
      {{"verify", "--format", "json", "--threads", "3"}, "missing-rollback"},
      {{"verify", "--match", "gone"}, "was pruned"},
      {{"verify", "--match", "none"}, "there is no match"},
      {{"triage", "--by", "build"}, "hindsight explain INPUT"},
      {{"info", "--format", "json"}, R"("gap")"},
      {{"info", "--label", "build=7"}, "sim-2"},
      {{"info", "--label", "build=8"}, "no match has the labels"},
      {{"export", "--since", "2020-01-02", "--until", "2020-01-03"}, R"("old")"},
      {{"export"}, "from_the_future"},
      {{"export", "--format", "activations", "--label", "build=7"}, "rejected"},
      {{"explain", "--match", "bug", "--source", "alice", "--key", "1"}, "alice"},
      {{"state", "--match", "bug", "--source", "alice", "--at", "3"}, "alice"},
      {{"shrink", "--match", "bug", "--rule", "missing-rollback"}, "activation_rejected"},
      {{"audit", "attempts", "--match", "bug", "--source", "alice"}, "alice tried"}};
  for (const auto& [words, expected] : cases) {
    const std::string remote = outcome(words, recorder.endpoint());
    EXPECT_THAT(remote, HasSubstr(expected)) << words.front();
    EXPECT_TRUE(remote == outcome(words, log)) << testing::PrintToString(words);
  }
  const LiveRecorder other;
  EXPECT_EQ(run_hindsight({"publish", recorder.endpoint(), "--to", other.process.endpoint()}).status, 0);
  EXPECT_EQ(run_hindsight({"import", other.process.endpoint(), "--log", scratch / "copy"}).status, 0);
  EXPECT_TRUE(outcome({"export"}, scratch / "copy") == outcome({"export"}, log));
}

TEST(RemoteInput, AMatchIsGatheredAndSelectedAcrossAddressesAndFiles) {
  const LiveRecorder first;
  const LiveRecorder second;
  first.publish(labelled_start("a", "2020-01-02", "1"), "m");
  first.publish(labelled_start("a", "2020-01-02", "1"), "other");
  second.publish(labelled_start("b", "2020-01-02", "2"), "m");
  const std::string file = write_file(first.directory / "m.jsonl",
                                      labelled_start("c", "2020-01-02", "3").insert(1, R"("match":"m",)"));
  const auto exported = [&](const std::string& one, const std::string& two) {
    return run_hindsight({"export", one, two, file, "--label", "build=2", "--label", "build=3"}).out;
  };
  const std::string remote = exported(first.process.endpoint(), second.process.endpoint());
  EXPECT_EQ(std::ranges::count(remote, '\n'), 3);
  EXPECT_EQ(remote, exported(first.log, second.log));
}

TEST(RemoteInput, TheFarSideSelectsSoNothingIsFetchedOfOtherMatches) {
  LiveRecorder recorder;
  std::vector<SealedBatch> batches;
  batches.reserve(1200);
  // More matches, and more sources in one, than a page lists.
  for (int number = 0; number < 600; ++number) {
    batches.push_back(notes(fmt::format("m{}", number), "a", 1, 1));
    batches.push_back(notes("crowd", std::to_string(number), 1, 1));
  }
  recorder.send(batches);
  recorder.publish(labelled_start("a", "2020-01-02", "1"), "wanted");
  const replay::Recording all = open_address(recorder.process.endpoint());
  EXPECT_EQ(all.size(), 602);
  EXPECT_EQ(all.open(0)->sources().size(), 600);

  const auto input =
      remote::open_remote_input(recorder.process.endpoint(), {}, {.selection = {.labels = {{"build", "1"}}}});
  const std::vector<std::string> matches = input->matches();
  recorder.process.stop(SIGKILL);
  ASSERT_EQ(matches.size(), 602);
  for (const std::string& match : matches) EXPECT_EQ(input->fits_selection(match), match == "wanted");
}

TEST(RemoteInput, ItIsTheLogAsItStoodThoughThatGrowsAndItsRecorderRestarts) {
  LiveRecorder recorder;
  recorder.send(note_batches("m", "a", 11, 5000, 10));
  const replay::Recording recording = open_address(recorder.process.endpoint());
  const auto match = recording.open(0);
  const auto cursor = match->read(0);
  ASSERT_EQ(cursor->next()->seq, 11);
  recorder.send({notes("m", "a", 1, 10), notes("m", "a", 5001, 5002), notes("m", "b", 1, 1)});
  recorder.process.stop(SIGKILL);
  recorder.process.start();
  EXPECT_EQ(remaining_seqs(*cursor), seq_range(12, 5000));
  const auto again = recording.open(0);
  ASSERT_EQ(again->sources().size(), 1);
  EXPECT_EQ(remaining_seqs(*again->read(0)), seq_range(11, 5000));
  EXPECT_EQ(remaining_seqs(*again->read_from(0, 4995)), seq_range(4995, 5000));
}

TEST(RemoteInput, AMatchThatIsPrunedMeanwhileIsAnErrorAndNeverAShortMatch) {
  LiveRecorder recorder;
  recorder.send(note_batches("m", "a", 1, 5000, 10));
  const replay::Recording listed = open_address(recorder.process.endpoint());
  const replay::Recording named = open_address(recorder.process.endpoint(), {.matches = {"m"}});
  const auto match = named.open(0);
  const auto cursor = match->read(0);
  ASSERT_NE(cursor->next(), nullptr);
  recorder.process.stop(SIGTERM);
  ASSERT_EQ(run_hindsight({"prune", recorder.log, "--match", "m"}).status, 0);
  recorder.process.start();
  EXPECT_THAT(error_of([&] { remaining_seqs(*cursor); }), HasSubstr("pruned"));
  EXPECT_THAT(error_of([&] { named.open(0); }), HasSubstr("pruned"));
  EXPECT_THAT(error_of([&] { listed.open(0); }), HasSubstr("pruned"));
}

TEST(RemoteInput, ALogThatIsRestoredOrReplacedMeanwhileIsAnError) {
  LiveRecorder recorder;
  const std::string backup = recorder.directory / "backup";
  recorder.send({notes("m", "a", 1, 1)});
  ASSERT_EQ(run_hindsight({"backup", recorder.log, "--to", backup}).status, 0);
  recorder.send({notes("m", "a", 2, 2)});
  const replay::Recording recording = open_address(recorder.process.endpoint());
  for (const bool is_restored : {true, false}) {
    recorder.process.stop(SIGTERM);
    std::filesystem::remove_all(recorder.log);
    if (is_restored) std::filesystem::rename(backup, recorder.log);
    recorder.process.start();
    recorder.send({notes("m", "a", 2, 2, "other")});
    EXPECT_THAT(error_of([&] { recording.open(0); }), HasSubstr(is_restored ? "a restore" : "another log"));
  }
}

TEST(RemoteInput, AKeyGetsWholeMatchesOrAReason) {
  const KeyedRecorder recorder(
      {{"all", "subscribe * *"}, {"fan", "subscribe open* *"}, {"alice", "subscribe * alice"}});
  const std::string& address = recorder.endpoint();
  for (const char* match : {"open1", "secret"})
    recorder.publish(sample_trace("missing-rollback") + labelled_start("bob", "2020-01-02", "1"), match);

  const Ran all = recorder.run_as("all", {"verify", address});
  EXPECT_EQ(all.out, run_hindsight({"verify", recorder.log()}).out);
  EXPECT_EQ(all.err, "");
  const Ran fan = recorder.run_as("fan", {"export", address}, "--secret-key");
  EXPECT_EQ(fan.out, run_hindsight({"export", recorder.log(), "--match", "open1"}).out);
  EXPECT_THAT(fan.err, HasSubstr("may not read everything"));
  EXPECT_THAT(recorder.run_as("fan", {"verify", address, "--match", "secret"}),
              FailsWith(R"(there is no match "secret"; the input holds "open1")"));
  for (const Words& words : {Words{"verify", address}, Words{"verify", address, "--match", "open1"},
                             Words{"info", address, "--label", "build=2"}})
    EXPECT_THAT(recorder.run_as("alice", words), FailsWith("may read only some sources"));
  EXPECT_THAT(recorder.run_as("fan", {"verify", address, "--match", "open1\xFF"}),
              FailsWith("are UTF-8 text"));
  EXPECT_THAT(recorder.run_as("game", {"verify", address}), FailsWith("may not subscribe"));
  EXPECT_THAT(run_hindsight({"verify", address}), FailsWith(address));
  EXPECT_THAT(recorder.run_as("all", {"triage", address}).out,
              HasSubstr("--secret-key " + recorder.key_file("all")));

  feed::Caller caller(address, feed::keys_of(recorder.credentials("alice")), kLongWait, true);
  const feed::Page opened = caller.call({}).page;
  for (const feed::Verb verb : {feed::Verb::read_batches, feed::Verb::read_stamp}) {
    const feed::FeedRequest request{
        .verb = verb, .log = opened.log, .until = opened.size, .query = {.match = "open1", .source = "bob"}};
    EXPECT_THAT(error_of([&] { caller.call(request); }), HasSubstr("that this key may read"));
  }
}

TEST(RemoteInput, AReaderThatDoesNotReadIsSentOnePageAndHoldsUpNobody) {
  const LiveRecorder recorder;
  recorder.send(note_batches("m", "a", 1, 20'000, 100));
  const feed::Page opened = feed::Caller(recorder.process.endpoint(), {}, kLongWait, true).call({}).page;
  Connection greedy({});
  greedy.open(recorder.process.endpoint());
  const std::string request =
      encode(feed::FeedRequest{.version = feed::kExtendedProtocolVersion,
                               .verb = feed::Verb::read_batches,
                               .log = opened.log,
                               .until = opened.size,
                               .query = {.match = "m", .source = "a", .bytes = UINT32_MAX}});
  constexpr int kRequests = 200;
  for (int sent = 0; sent < kRequests; ++sent)
    ASSERT_TRUE(eventually([&] { return greedy.send({request}); }));
  recorder.send({notes("m", "a", 20'001, 20'001)});
  EXPECT_EQ(remaining_seqs(*open_address(recorder.process.endpoint()).open(0)->read(0)).size(), 20'001);
  std::size_t bytes = 0;
  for (int answered = 0; answered < kRequests; ++answered) {
    std::optional<std::vector<std::string>> frames;
    ASSERT_TRUE(eventually([&] { return (frames = greedy.receive()).has_value(); }));
    bytes += frames.value().front().size();
  }
  EXPECT_THAT(bytes, testing::AllOf(testing::Gt(200'000), testing::Lt(400'000)));
}

TEST(RemoteInput, WhatCannotBeDoneIsSaid) {
  LiveRecorder recorder;
  const std::string address = recorder.process.endpoint();
  EXPECT_THAT(run_hindsight({"verify", address}), FailsWith("holds no events"));
  EXPECT_THAT(run_hindsight({"verify", address, "--follow"}), FailsWith("subscribe ADDRESS --findings"));
  EXPECT_THAT(run_hindsight({"publish", address, "--follow", "--to", address}), FailsWith("takes one trace"));
  EXPECT_THAT(run_hindsight({"info", address, "--server-key", "a", "--server-key", "b", "--key", "c"}),
              FailsWith("not 2 for 1"));
  recorder.process.stop(SIGTERM);
  EXPECT_THAT(run_hindsight({"verify", address}), FailsWith("nothing answers at " + address));
}

TEST(SubscribeCommand, FollowsSeveralRecordersThoughOneIsAway) {
  LiveRecorder first;
  const LiveRecorder second;
  const std::string one = first.process.endpoint();
  const std::string two = second.process.endpoint();
  first.send({notes("m", "a", 1, 1)});
  Running both({"subscribe", one, two, "--name", "n", "--positions"});
  EXPECT_THAT(both->read_line().value_or(""),
              testing::EndsWith(R"("position":0,"recorder":")" + one + "\"}"));
  first.process.stop(SIGKILL);
  second.send({notes("m", "b", 1, 1)});
  EXPECT_THAT(both->read_line().value_or(""), HasSubstr(two));
  EXPECT_THAT(run_hindsight({"subscribe", one, two, "--from", "1"}), FailsWith("--from takes one address"));
  EXPECT_THAT(run_hindsight({"subscribe", two, two}), FailsWith("given twice"));
}

}  // namespace
}  // namespace hindsight::test

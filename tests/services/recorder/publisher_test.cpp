#include <filesystem>
#include <limits>

#include <hindsight/publisher.hpp>

#include "replay/input/recording.hpp"
#include "tests/services/recorder/harness.hpp"

namespace hindsight::test {
namespace {

using namespace std::chrono_literals;

class Publishing : public RecorderTest {
 protected:
  // Finds a free port, with nothing on it yet.
  Publishing() {
    start();
    stop();
    settings = {.endpoints = {options.endpoint}, .max_batch_age = 2ms, .linger = 0ms};
  }

  void open() {
    publisher = Publisher::create(settings);
    source = publisher->open_source({.match = "m", .name = "alice"});
    name = source->name();
  }

  void write(int notes) const {
    for (int note = 0; note < notes; ++note) source->write(event::Note{"a note of some length"});
  }

  PublisherOptions settings;
  std::unique_ptr<Publisher> publisher;
  std::unique_ptr<Source> source;
  std::string name;
};

TEST_F(Publishing, SendsByAgeWithNoFlush) {
  start();
  open();
  write(3);
  EXPECT_THAT(name, testing::MatchesRegex("alice~[0-9a-f]{16}"));
  EXPECT_TRUE(eventually([this] { return stored_seqs(log, "m", name) == seq_range(1, 4); }));
}

TEST_F(Publishing, SurvivesARecorderThatStartsLateAndRestarts) {
  open();
  for (int round = 0; round < 3; ++round) {
    write(100);
    EXPECT_THAT(publisher->flush(200ms).problem, testing::Not(testing::IsEmpty()));
    start();
    EXPECT_EQ(publisher->flush(60s).problem, "");
    stop();
  }
  EXPECT_EQ(stored_seqs(log, "m", name), seq_range(1, 301));
}

TEST_F(Publishing, DropsAndCountsWhenFullButNeverTheStop) {
  settings.source_buffer_bytes = settings.max_unacknowledged_bytes = 4096;
  open();
  write(50'000);
  source->stop("done");
  start();
  EXPECT_EQ(publisher->flush(60s).problem, "");
  const std::vector<Seq> stored = stored_seqs(log, "m", name);
  EXPECT_EQ(stored.back(), 50'002);
  EXPECT_GT(publisher->stats().dropped_events, 40'000);
  EXPECT_EQ(stored.size() + publisher->stats().dropped_events, 50'002);
}

TEST_F(Publishing, BlockingSourcesOnManyThreadsLoseNothing) {
  settings.source_buffer_bytes = 8192;
  settings.blocking = true;
  start();
  open();
  std::vector<std::unique_ptr<Source>> sources;
  std::vector<std::thread> threads;
  threads.reserve(3);
  for (int thread = 0; thread < 3; ++thread) {
    threads.emplace_back([own = sources.emplace_back(publisher->open_source({.match = "m"})).get()] {
      for (std::size_t note = 0; note < 3000; ++note) own->write(event::Note{std::string(note % 200, 'x')});
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(publisher->flush(60s).problem, "");
  for (const auto& each : sources) EXPECT_EQ(stored_seqs(log, "m", each->name()), seq_range(1, 3001));
}

TEST_F(Publishing, ABadEventCostsOnlyItself) {
  std::string problem;
  settings.on_problem = [&problem](std::string_view text) { problem += text; };
  start();
  open();
  const Name mana = source->intern("mana\xFF");
  source->write(event::AttributeChanged{mana, mana, std::numeric_limits<double>::infinity()});
  source->write(event::AttributeChanged{mana, mana, 1});
  EXPECT_EQ(publisher->flush(60s).problem, "");
  publisher.reset();
  EXPECT_THAT(problem, testing::HasSubstr("\"base\" is not a finite number"));
  EXPECT_EQ(stored_seqs(log, "m", name), (std::vector<Seq>{1, 3}));
}

TEST_F(Publishing, FailsOverToTheNextEndpoint) {
  settings.endpoints.insert(settings.endpoints.begin(), "ipc://" + scratch / "nobody");
  start();
  open();
  EXPECT_EQ(publisher->flush(60s).problem, "");
  EXPECT_EQ(stored_seqs(log, "m", name), seq_range(1, 1));
}

TEST_F(Publishing, ALaterPublisherSendsTheSpoolOfOneThatCrashed) {
  settings.spool_directory = scratch / "spool";
  open();
  write(100);
  // What is on the disk while it still runs is what a crash would leave.
  const std::string left = scratch / "left";
  ASSERT_FALSE(publisher->flush(100ms));
  ASSERT_TRUE(eventually([this] { return publisher->stats().spooled_batches != 0; }));
  std::filesystem::copy(settings.spool_directory, left);
  publisher.reset();
  settings.spool_directory = left;
  start();
  EXPECT_EQ(Publisher::create(settings)->flush(60s).problem, "");
  EXPECT_EQ(stored_seqs(log, "m", name), seq_range(1, 101));
  EXPECT_TRUE(std::filesystem::is_empty(left));
}

TEST_F(Publishing, WritesAFileThatIsReadLikeAnyInput) {
  settings.file = scratch / "play.hsb";
  open();
  write(5);
  EXPECT_TRUE(publisher->flush(60s));
  write(1);
  publisher.reset();
  const auto last_seq = [this] {
    return replay::Recording({&settings.file, 1}).open_input_match(0)->last_seq(0);
  };
  EXPECT_EQ(last_seq(), 7);
  std::filesystem::resize_file(settings.file, std::filesystem::file_size(settings.file) - 1);
  EXPECT_EQ(last_seq(), 6);
}

TEST_F(Publishing, SaysAtOnceWhyItsOptionsCannotWork) {
  std::string error;
  EXPECT_EQ(Publisher::create({.endpoints = {options.endpoint, "7447"}}, &error), nullptr);
  EXPECT_THAT(error, testing::HasSubstr("cannot connect to 7447"));
  for (const char* endpoint : {"tcp://127.0.0.1:70000", "tcp://127.0.0.1:80x", "tcp://127.0.0.1"}) {
    EXPECT_EQ(Publisher::create({.endpoints = {endpoint}}, &error), nullptr);
    EXPECT_THAT(error, testing::HasSubstr("must end in a port"));
  }
  EXPECT_EQ(Publisher::create({.file = scratch / "no/such/place"}, &error), nullptr);
  EXPECT_THAT(error, testing::HasSubstr("no/such/place"));
}

}  // namespace
}  // namespace hindsight::test

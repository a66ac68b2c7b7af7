#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <set>

#include "storage/audit/audit.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/log/source_scan.hpp"
#include "storage/upkeep/backup.hpp"
#include "storage/upkeep/pruning.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

using namespace test;
using testing::HasSubstr;

struct Log : testing::Test {
  TemporaryDirectory scratch;
  std::string path = scratch / "log";
};

TEST_F(Log, DropsARepeatAlsoAfterARestart) {
  for (const std::uint64_t expected : {5, 0}) {
    LogWriter writer(path);
    EXPECT_EQ(writer.store(notes("m", "a", 1, 5).bytes), expected);
    EXPECT_EQ(writer.store(notes("m", "a", 1, 5).bytes), 0);
    writer.commit();
  }
  EXPECT_EQ(stored_seqs(path, "m", "a"), seq_range(1, 5));
}

TEST_F(Log, RefusesAConflictWholeAndGoesOn) {
  LogWriter writer(path);
  writer.store(notes("m", "a", 4, 5).bytes);
  EXPECT_THAT(error_of([&] { writer.store(notes("m", "a", 1, 9, "!").bytes); }),
              HasSubstr("#4 of source \"a\""));
  writer.store(notes("m", "a", 6, 6).bytes);
  writer.commit();
  EXPECT_EQ(stored_seqs(path, "m", "a"), seq_range(4, 6));
}

TEST_F(Log, AgreesWithASetUnderRandomOverlapsAndRestarts) {
  std::mt19937 random(7);
  std::map<std::string, std::set<Seq>> model;
  std::optional<LogWriter> writer(path);
  for (int step = 0; step < 400; ++step) {
    const std::string source(1 + random() % 3, 'a');
    const Seq first = 1 + random() % 3000;
    const Seq last = first + random() % (step % 10 == 0 ? 400 : 12);
    const std::size_t before = model[source].size();
    for (const Seq seq : seq_range(first, last)) model[source].insert(seq);
    ASSERT_EQ(writer->store(notes("m", source, first, last).bytes), model[source].size() - before) << step;
    if (step % 100 != 99) continue;
    writer->commit();
    writer.emplace(path);
  }
  for (const auto& [source, seqs] : model)
    EXPECT_EQ(stored_seqs(path, "m", source), std::vector(seqs.begin(), seqs.end()));
  EXPECT_GT(audit(LogReader(path), {}).events, 3000);
}

TEST_F(Log, ScansByMatchBySeqAndByPosition) {
  LogWriter writer(path);
  for (const char* match : {"m10", "m1"}) {
    for (const Seq first : {11, 1}) writer.store(notes(match, "a", first, first + 9).bytes);
  }
  const LogView log = writer.view();
  EXPECT_THAT(log.matches(), testing::ElementsAre("m1", "m10"));
  ASSERT_EQ(log.sources("m1").size(), 1);
  BatchScan batches = log.batches(log.sources("m1")[0].id, 15);
  EXPECT_EQ(batches.next()->first_seq, 11);
  EXPECT_EQ(batches.next(), nullptr);
  EnvelopeScan envelopes = log.envelopes(Position{3});
  EXPECT_EQ(log.payload(*envelopes.next()), notes("m1", "a", 1, 10).bytes);
  EXPECT_EQ(envelopes.next(), nullptr);
}

TEST_F(Log, AReaderFollowsALiveWriterAndWritesNothing) {
  LogWriter writer(path);
  const auto files = [&] { return std::distance(std::filesystem::directory_iterator(path), {}); };
  const auto before = files();
  LogReader reader(path);
  for (Seq seq = 1; seq <= 3; ++seq) {
    writer.store(notes("m", "a", seq, seq).bytes);
    writer.commit();
    EXPECT_EQ(reader.view().size(), seq - 1);
    reader.refresh();
    EXPECT_EQ(reader.view().size(), seq);
  }
  EXPECT_EQ(files(), before);
}

TEST_F(Log, SaysWhyItCannotBeOpened) {
  EXPECT_THAT(error_of([&] { const LogReader reader(path); }), HasSubstr("No such file"));
  write_file(scratch / "letter.txt", "dear all");
  EXPECT_THAT(error_of([&] { const LogReader reader(scratch.path()); }), HasSubstr("is not a Hindsight log"));
  EXPECT_THAT(error_of([&] { const LogWriter writer(scratch.path()); }), HasSubstr("is not empty"));
  const LogWriter first(path);
  EXPECT_THAT(error_of([&] { const LogWriter second(path); }), HasSubstr("is in use"));
  write_file(path + "/HINDSIGHT", "format 2\nanything");
  EXPECT_THAT(error_of([&] { const LogReader reader(path); }), HasSubstr("has log format 2"));
}

TEST_F(Log, PruningKeepsOldCheckpointsAndStillDropsRepeats) {
  LogWriter writer(path);
  for (const Seq first : {1, 501}) {
    for (const char* match : {"old", "new"}) writer.store(notes(match, "a", first, first + 499).bytes);
  }
  writer.commit();
  const Checkpoint before = make_checkpoint(LogReader(path), std::nullopt);
  prune_extent(writer, extent_of(writer.view(), "old"));
  writer.reclaim_space();
  EXPECT_EQ(writer.store(notes("old", "a", 1, 500).bytes), 0);
  EXPECT_EQ(writer.store(notes("old", "a", 990, 1001).bytes), 1);
  writer.commit();
  EXPECT_EQ(stored_seqs(path, "old", "a"), seq_range(1001, 1001));
  const AuditSummary summary = audit(LogReader(path), {before});
  EXPECT_EQ(summary.events, 1001);
  EXPECT_EQ(summary.pruned_events, 1000);
}

TEST_F(Log, PruningGivesTheSpaceBackToTheDisk) {
  const auto bytes_on_disk = [this] {
    std::uintmax_t bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator(path)) bytes += file.file_size();
    return bytes;
  };
  {
    LogWriter writer(path);
    std::mt19937 random(1);
    std::string noise(100'000, ' ');
    for (Seq seq = 1; seq <= 20; ++seq) {
      for (const char* match : {"old", "new"}) {
        std::ranges::generate(noise, [&random] { return static_cast<char>('a' + random() % 26); });
        writer.store(notes(match, "a", seq, seq, noise).bytes);
      }
    }
    writer.commit();
  }
  const std::uintmax_t before = bytes_on_disk();
  {
    LogWriter writer(path);
    prune_extent(writer, extent_of(writer.view(), "new"));
    writer.reclaim_space();
  }
  EXPECT_LT(bytes_on_disk(), before * 6 / 10);
  EXPECT_EQ(stored_seqs(path, "old", "a"), seq_range(1, 20));
}

TEST_F(Log, AScanOfASourcePassesOverWhatWasPrunedOrCameLater) {
  LogWriter writer(path);
  for (const Seq first : {1, 3, 7, 5}) writer.store(notes("m", "a", first, first + 1).bytes);
  writer.store(notes("m", "late", 1, 1).bytes);
  writer.prune(std::vector{Position{1}}, {});
  const LogView log = writer.view();
  const std::vector<StoredSource> sources = log.sources_through("m", Position{3});
  ASSERT_EQ(sources.size(), 1);
  Names names;
  SourceScan scan(log, sources[0].id, names, 2, Position{2});
  std::vector<Seq> seqs;
  while (scan.next_batch() != nullptr) {
    while (const Event* event = scan.next()) seqs.push_back(event->seq);
  }
  EXPECT_THAT(seqs, testing::ElementsAre(2, 7, 8));
  EXPECT_EQ(scan.last_pruned(), 4);
  EXPECT_THAT(log.readable_ranges(sources[0].id),
              testing::ElementsAre(testing::FieldsAre(1, 2), testing::FieldsAre(5, 8)));
}

TEST_F(Log, ABackupOfALiveLogOpensAndMeetsItsCheckpoints) {
  LogWriter writer(path);
  writer.store(notes("m", "a", 1, 900).bytes);
  writer.commit();
  const LogReader reader(path);
  back_up(path, scratch / "copy");
  EXPECT_EQ(audit(LogReader(scratch / "copy"), {make_checkpoint(reader, std::nullopt)}).events, 900);
  EXPECT_EQ(LogWriter(scratch / "copy").store(notes("m", "a", 900, 901).bytes), 1);
  EXPECT_THAT(error_of([&] { back_up(path, scratch / "copy"); }), HasSubstr("not an empty directory"));
  EXPECT_THAT(error_of([&] { back_up(path, path + "/inner"); }), HasSubstr("is inside"));
}

}  // namespace
}  // namespace hindsight::storage

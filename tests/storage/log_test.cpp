#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <set>

#include "storage/audit/audit.hpp"
#include "storage/log/envelope_reader.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/log/source_scan.hpp"
#include "storage/upkeep/backup.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/odd_batches.hpp"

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
  const WriterOptions options{.repack_bytes = 2000};
  std::optional<LogWriter> writer(std::in_place, path, options);
  for (int step = 0; step < 400; ++step) {
    const std::string source(1 + random() % 3, 'a');
    const Seq first = 1 + random() % 3000;
    const Seq last = first + random() % (step % 10 == 0 ? 400 : 12);
    const std::size_t before = model[source].size();
    for (const Seq seq : seq_range(first, last)) model[source].insert(seq);
    ASSERT_EQ(writer->store(notes("m", source, first, last).bytes), model[source].size() - before) << step;
    if (step % 7 == 0 || step == 399) writer->commit();
    if (step % 150 == 0) writer.emplace(path, options);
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
  EXPECT_EQ(batches.next()->seqs.first, 11);
  EXPECT_EQ(batches.next(), nullptr);
  EnvelopeReader envelopes(log);
  EXPECT_EQ(envelopes.record(Position{3}).payload.value().bytes,
            BatchPreparer().prepare(notes("m1", "a", 1, 10).bytes).packed);
  EXPECT_THROW(envelopes.row(Position{4}), Damage);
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

TEST_F(Log, AReaderMissesNothingWhileTheJournalIsRepacked) {
  LogWriter writer(path, {.repack_bytes = 100});
  LogReader reader(path);
  for (Seq seq = 1; seq <= 200; ++seq) {
    writer.store(notes("m", "a", seq, seq).bytes);
    writer.commit();
    if (seq % 3 != 0) continue;
    reader.refresh();
    ASSERT_THAT(reader.view().readable_ranges(SourceId{0}), testing::ElementsAre(SeqRange{1, seq}));
  }
  EXPECT_GT(reader.view().journal().first(), Position{150});
}

// Only the tree's higher nodes are stored, and only a source's first envelope has its names.
TEST_F(Log, GivesBackEveryEnvelopeAndEveryRootThatItEverHad) {
  std::mt19937 random(3);
  std::vector<Envelope> envelopes;
  std::vector<Hash> roots;
  std::array<Seq, 5> last_seqs{};
  BatchPreparer preparer;
  std::optional<LogWriter> writer;
  for (std::uint64_t position = 0; position < 1100; ++position) {
    if (position % 333 == 0) writer.emplace(path);
    const std::size_t source = random() % last_seqs.size();
    const Seq first = last_seqs.at(source) + (random() % 50 == 0 ? 5 : 1);
    last_seqs.at(source) = first + random() % 3;
    const PreparedBatch batch =
        preparer.prepare(notes("m", std::to_string(source), first, last_seqs.at(source)).bytes,
                         random() % 20 == 0 ? Form::as_sent : Form::packed);
    const Receipt receipt{std::string(random() % 3, 'k'),
                          wall_time_from(random() - std::uint64_t{1000000000})};
    writer->append(batch, receipt);
    envelopes.push_back({Position{position}, receipt, "m", batch.header.source, first, batch.header.last_seq,
                         batch.hash, batch.form()});
    roots.push_back(writer->tree().root());
  }
  prune_sources(*writer, {SourceId{0}});
  writer->store(notes("m", "new", 1, 1).bytes);
  writer->commit();
  const LogReader log(path);
  EnvelopeReader reader(log.view());
  for (const Envelope& envelope : envelopes) {
    ASSERT_EQ(reader.record(envelope.position).leaf, encode_envelope(envelope))
        << to_number(envelope.position);
  }
  const merkle::NodeLookup nodes = log.view().tree();
  for (std::size_t size = 1; size <= roots.size(); size += 7)
    ASSERT_EQ(merkle::Frontier(size, nodes).root(), roots[size - 1]) << size;
  EXPECT_EQ(audit(log, {}).root, writer->tree().root());
}

TEST_F(Log, KeepsABatchWithAFieldOfALaterSchemaByteForByte) {
  const auto stored = [this] {
    const LogReader log(path);
    return std::string(EnvelopeReader(log.view()).record(Position{0}).payload.value().bytes);
  };
  {
    LogWriter writer(path);
    writer.store(batch_with_later_field());
    writer.commit();
    EXPECT_EQ(stored(), batch_with_later_field());
  }
  EXPECT_EQ(stored(), batch_with_later_field());
}

TEST_F(Log, DropsARepeatThatComesInTheOtherForm) {
  LogWriter writer(path);
  BatchPreparer preparer;
  writer.append(preparer.prepare(notes("m", "a", 1, 5).bytes, Form::as_sent), {});
  EXPECT_EQ(writer.store(notes("m", "a", 1, 9).bytes), 4);
  EXPECT_THAT(writer.append(preparer.prepare(notes("m", "a", 6, 9).bytes, Form::as_sent), {}),
              testing::FieldsAre(0, std::nullopt));
}

TEST_F(Log, PruningOneSourceLeavesItsTextInNoFileAndTheRestOfItsMatchWhole) {
  const auto is_on_disk = [this](std::string_view text) {
    return std::ranges::any_of(std::filesystem::directory_iterator(path), [&](const auto& file) {
      return read_file(file.path()).find(text) != std::string::npos;
    });
  };
  LogWriter writer(path);
  writer.store(notes("m", "alice", 1, 1, "the secret of alice").bytes);
  writer.store(notes("m", "bob", 1, 1).bytes);
  writer.commit();
  ASSERT_TRUE(is_on_disk("the secret of alice"));
  prune_sources(writer, {SourceId{0}});
  writer.reclaim_space();
  EXPECT_FALSE(is_on_disk("the secret of alice"));
  EXPECT_EQ(stored_seqs(path, "m", "bob"), seq_range(1, 1));
  EXPECT_EQ(audit(LogReader(path), {}).pruned_events, 1);
}

TEST_F(Log, SaysWhyItCannotBeOpened) {
  EXPECT_THAT(error_of([&] { const LogReader reader(path); }), HasSubstr("No such file"));
  write_file(scratch / "letter.txt", "dear all");
  EXPECT_THAT(error_of([&] { const LogReader reader(scratch.path()); }), HasSubstr("is not a Hindsight log"));
  EXPECT_THAT(error_of([&] { const LogWriter writer(scratch.path()); }), HasSubstr("is not empty"));
  const LogWriter first(path);
  EXPECT_THAT(error_of([&] { const LogWriter second(path); }), HasSubstr("is in use"));
  write_file(path + "/HINDSIGHT", "format 3\nanything");
  EXPECT_THAT(error_of([&] { const LogReader reader(path); }), HasSubstr("has log format 3"));
}

TEST_F(Log, PruningKeepsOldCheckpointsAndStillDropsRepeats) {
  LogWriter writer(path);
  for (const Seq first : {1, 501}) {
    for (const char* match : {"old", "new"}) writer.store(notes(match, "a", first, first + 499).bytes);
  }
  writer.commit();
  const Checkpoint before = make_checkpoint(LogReader(path), std::nullopt);
  prune_match(writer, "old");
  writer.reclaim_space();
  EXPECT_EQ(writer.store(notes("old", "a", 1, 500).bytes), 0);
  EXPECT_EQ(writer.store(notes("old", "a", 990, 1001).bytes), 1);
  writer.commit();
  EXPECT_EQ(stored_seqs(path, "old", "a"), seq_range(1001, 1001));
  const AuditSummary summary = audit(LogReader(path), {before});
  EXPECT_EQ(summary.events, 1001);
  EXPECT_EQ(summary.pruned_events, 1000);
}

TEST_F(Log, OtherEventsUnderPrunedNumbersAreDroppedWithAWarning) {
  std::vector<std::string> warnings;
  LogWriter writer(path, {.warn = [&](const std::string& warning) { warnings.push_back(warning); }});
  writer.store(notes("m", "a", 1, 5, "first run").bytes);
  prune_match(writer, "m");
  EXPECT_EQ(writer.store(notes("m", "a", 1, 5, "first run").bytes), 0);
  EXPECT_THAT(warnings, testing::IsEmpty());
  EXPECT_EQ(writer.store(notes("m", "a", 1, 5, "second run").bytes), 0);
  EXPECT_EQ(writer.store(notes("m", "a", 3, 6, "third run").bytes), 1);
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("from #1 whose numbers were pruned")));
}

TEST_F(Log, PruningGivesTheSpaceBackToTheDisk) {
  {
    LogWriter writer(path);
    std::uint32_t seed = 0;
    for (Seq seq = 1; seq <= 20; ++seq) {
      for (const char* match : {"old", "new"})
        writer.store(notes(match, "a", seq, seq, noise(100'000, ++seed)).bytes);
    }
    writer.commit();
  }
  const std::uintmax_t before = bytes_under(path);
  {
    LogWriter writer(path);
    prune_match(writer, "new");
    writer.reclaim_space();
  }
  EXPECT_LT(bytes_under(path), before * 6 / 10);
  EXPECT_EQ(stored_seqs(path, "old", "a"), seq_range(1, 20));
}

TEST_F(Log, AScanOfASourcePassesOverWhatWasPrunedOrCameLater) {
  LogWriter writer(path);
  writer.store(notes("m", "a", 3, 4).bytes);
  prune_sources(writer, {SourceId{0}});
  for (const Seq first : {1, 7, 5}) writer.store(notes("m", "a", first, first + 1).bytes);
  writer.store(notes("m", "late", 1, 1).bytes);
  const LogView log = writer.view();
  const std::vector<StoredSource> sources = log.sources_through("m", Position{4});
  ASSERT_EQ(sources.size(), 1);
  Names names;
  SourceScan scan(log, sources[0].id, names, 2, Position{3});
  std::vector<Seq> seqs;
  while (scan.next_batch()) {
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

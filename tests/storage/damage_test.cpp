#include "storage/bytes/damage.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <random>

#include "storage/audit/audit.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/upkeep/salvage.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

namespace fs = std::filesystem;
using namespace test;
using Files = std::map<std::string, std::string>;

Files files_in(const std::string& directory) {
  Files files;
  for (const auto& entry : fs::directory_iterator(directory))
    files[entry.path().filename()] = read_file(entry.path());
  return files;
}

// A log as a crash leaves it: table files from two earlier runs, and the rest in the write-ahead log.
class DamagedLog : public testing::Test {
 protected:
  void record(Seq commits_a_run, Seq batches_a_commit, std::size_t noise_bytes = 0) {
    std::mt19937 random(1);
    std::string noise(noise_bytes, ' ');
    const std::string original = scratch / "original";
    for (int run = 0; run < 3; ++run) {
      LogWriter writer(original);
      for (Seq commit = 0; commit < commits_a_run; ++commit, events += batches_a_commit) {
        for (Seq seq = events + 1; seq <= events + batches_a_commit; ++seq) {
          std::ranges::generate(noise, [&random] { return static_cast<char>('a' + random() % 26); });
          writer.store(notes("m", "a", seq, seq, noise).bytes);
        }
        writer.commit();
      }
      intact = files_in(original);
    }
    checkpoint = make_checkpoint(LogReader(original), std::nullopt);
  }

  void lay_out(const Files& files) const {
    fs::remove_all(path);
    fs::remove_all(rescued);
    fs::create_directory(path);
    for (const auto& [name, content] : files) write_file(fs::path(path) / name, content);
  }

  // True if the damage was reported, by a plain reader and by the audit alike. Otherwise it must be harmless.
  bool is_reported(const std::string& name, const std::string& content) const {
    Files files = intact;
    files[name] = content;
    lay_out(files);
    const bool read_fails =
        error_of([this] { EXPECT_EQ(stored_seqs(path, "m", "a"), seq_range(1, events)); }) != "no error";
    const bool audit_fails =
        error_of([this] { EXPECT_EQ(audit(LogReader(path), {checkpoint}).events, events); }) != "no error";
    EXPECT_TRUE(audit_fails || !read_fails);
    return audit_fails;
  }

  TemporaryDirectory scratch;
  std::string path = scratch / "log";
  std::string rescued = scratch / "rescued";
  Files intact;
  Seq events = 0;
  Checkpoint checkpoint;
};

// In a file that is no longer than HINDSIGHT_DAMAGE_PLACES, every byte is tried.
TEST_F(DamagedLog, AFlippedByteOrATruncationIsHarmlessOrReported) {
  record(2, 3);
  const std::size_t places = rounds_from("HINDSIGHT_DAMAGE_PLACES", 12);
  std::mt19937 random(1);
  int tried = 0;
  int reported = 0;
  for (const auto& [name, content] : intact) {
    for (std::size_t place = 0; place < std::min(places, content.size()); ++place, tried += 2) {
      const std::size_t at = places >= content.size() ? place : random() % content.size();
      SCOPED_TRACE(name + " at " + std::to_string(at));
      std::string flipped = content;
      flipped[at] = static_cast<char>(flipped[at] ^ (1 + random() % 255));
      reported += (is_reported(name, flipped) ? 1 : 0) + (is_reported(name, content.substr(0, at)) ? 1 : 0);
    }
  }
  std::cout << reported << " of " << tried << " were reported, and the rest harmless\n";
  EXPECT_GT(reported, tried / 4);
}

TEST_F(DamagedLog, AFlipAtTheEndOfATablesPropertiesIsReportedAndSalvaged) {
  record(2, 3);
  const std::string restarts("\0\0\0\0\1\0\0\0", 8);
  auto [name, content] =
      *std::ranges::find_if(intact, [](const auto& file) { return file.first.ends_with(".sst"); });
  content.at(content.find(restarts, content.find("value.size")) + 7) = '\x80';
  EXPECT_TRUE(is_reported(name, content));
  EXPECT_THAT(error_of([this] { const LogReader reader(path); }),
              testing::HasSubstr("bad block of properties"));
  EXPECT_THAT(salvage(path, rescued).damage, testing::Not(testing::IsEmpty()));
}

TEST_F(DamagedLog, AWriterRefusesATruncatedManifestAndDeletesNothing) {
  record(2, 3);
  Files files = intact;
  for (auto& [name, content] : files) {
    if (name.starts_with("MANIFEST")) content.resize(content.size() / 2);
  }
  lay_out(files);
  EXPECT_THROW(LogWriter{path}, Damage);
  EXPECT_EQ(files_in(path), files);
  EXPECT_THAT(salvage(path, rescued).losses, testing::IsEmpty());
  EXPECT_EQ(stored_seqs(rescued, "m", "a"), seq_range(1, events));
}

TEST_F(DamagedLog, SalvageLosesOnlyTheDamagedPartAndAccountsForIt) {
  record(60, 10, 2000);
  const std::vector<Seq> all = seq_range(1, events);
  for (const std::string extension : {".sst", ".log"}) {
    Files files = intact;
    std::string* largest = nullptr;
    for (auto& [name, content] : files) {
      if (name.ends_with(extension) && (largest == nullptr || content.size() > largest->size()))
        largest = &content;
    }
    largest->replace(largest->size() / 2, 8, "DAMAGED!");
    lay_out(files);
    const SalvageReport report = salvage(path, rescued);
    EXPECT_EQ(files_in(path), files);
    EXPECT_EQ(audit(LogReader(rescued), {}).events, report.events);
    EXPECT_EQ(report.damage.size(), 1);
    EXPECT_GT(report.events, events - 100) << extension;
    // Each batch here has one event, whose seq is one more than its position.
    const std::vector<Seq> kept = stored_seqs(rescued, "m", "a");
    const Seq first_lost = *std::ranges::mismatch(kept, all).in2;
    ASSERT_THAT(report.losses, testing::Not(testing::IsEmpty()));
    const Seq last_lost = first_lost + events - kept.size() - 1;
    if (extension == ".log") {
      EXPECT_THAT(report.losses, testing::ElementsAre(fmt::format("positions {} to {}: everything",
                                                                  first_lost - 1, last_lost - 1)));
    } else {
      EXPECT_EQ(report.losses.size(), events - kept.size());
      EXPECT_THAT(report.losses.back(),
                  testing::HasSubstr(fmt::format(R"(events {0} to {0} of source "a")", last_lost)));
    }
  }
}

TEST_F(DamagedLog, SalvageKeepsEventsWhoseEnvelopesAreGoneAndBringsBackNothingPruned) {
  {
    LogWriter writer(path);
    for (const Seq seq : {1, 2}) {
      for (const char* source : {"a", "b"})
        writer.append(BatchPreparer().prepare(notes("m", source, seq, seq).bytes), {"alice"});
    }
    prune_sources(writer, {SourceId{1}});
    writer.commit();
    intact = files_in(path);
  }
  Files without_envelopes = files_in(path);
  ASSERT_EQ(std::erase_if(without_envelopes,
                          [](const auto& file) {
                            return file.first.ends_with(".sst") &&
                                   file.second.find("envelopes") != std::string::npos;
                          }),
            1);

  lay_out(intact);
  EXPECT_THAT(salvage(path, rescued), testing::FieldsAre(2, testing::IsEmpty(), testing::IsEmpty()));
  EXPECT_EQ(stored_envelope(rescued, 1).receipt.sender, "alice");
  lay_out(without_envelopes);
  EXPECT_THAT(salvage(path, rescued).losses, testing::Contains("position 2: who sent the batch, and when"));
  EXPECT_EQ(stored_seqs(rescued, "m", "a"), seq_range(1, 2));
  EXPECT_THAT(stored_seqs(rescued, "m", "b"), testing::IsEmpty());
}

}  // namespace
}  // namespace hindsight::storage

// What a log meets over weeks: restores, copies that are cut short, many writers, and a disk that runs out.

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>

#include "storage/audit/audit.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/upkeep/backup.hpp"
#include "storage/upkeep/salvage.hpp"
#include "tests/support/failing_disk.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

using namespace test;
using testing::HasSubstr;

struct LongLife : testing::Test {
  static void import(const std::string& log, std::string_view match, std::string_view suffix = {}) {
    LogWriter writer(log);
    writer.store(notes(match, "a", 1, 1, suffix).bytes);
    writer.commit();
  }

  std::vector<std::filesystem::path> tables() const {
    std::vector<std::filesystem::path> files;
    for (const auto& file : std::filesystem::directory_iterator(path)) {
      if (file.path().extension() == ".sst") files.push_back(file.path());
    }
    return files;
  }

  TemporaryDirectory scratch;
  std::string path = scratch / "log";
  std::string copy = scratch / "copy";
};

TEST_F(LongLife, ABackupOrSalvageThatWasCutShortIsNeitherReadNorRecordedInto) {
  import(path, "m");
  const Progress cut_short = [](std::uint64_t, std::uint64_t) { throw Error("cut short"); };
  for (const bool is_backup : {true, false}) {
    std::filesystem::remove_all(copy);
    ASSERT_EQ(error_of([&] {
                is_backup ? void(back_up(path, copy, {}, cut_short)) : void(salvage(path, copy, cut_short));
              }),
              "cut short");
    EXPECT_THAT(error_of([&] { const LogReader reader(copy); }), HasSubstr("was not finished"));
    EXPECT_THAT(error_of([&] { const LogWriter writer(copy); }), HasSubstr("was not finished"));
  }
}

TEST_F(LongLife, ABackupOfFormatOneThatWasCutShortIsNotRecordedInto) {
  import(path, "m");
  std::filesystem::remove(path + "/HINDSIGHT");
  std::filesystem::remove(path + "/DURABLE");
  write_file(path + "/HINDSIGHT.new", "");
  EXPECT_THAT(error_of([&] { const LogWriter writer(path); }), HasSubstr("was not finished"));
}

TEST_F(LongLife, AMarkOutlivesRepackingAndPruningAndNotARestore) {
  import(path, "shared");
  back_up(path, copy);
  import(copy, "other");
  LogWriter writer(path);
  writer.store(notes("lost", "a", 1, 1).bytes);
  const Mark shared = writer.view().mark_at(Position{1});
  const Mark lost = writer.view().mark_at(Position{2});
  prune_match(writer, "lost");
  EXPECT_TRUE(writer.view().has(lost));
  const LogReader restored(copy);
  EXPECT_TRUE(restored.view().has(shared));
  EXPECT_FALSE(restored.view().has(lost));
  EXPECT_FALSE(restored.view().has(writer.view().mark_at(Position{3})));
}

TEST_F(LongLife, AReaderSaysWhenItsLogIsDeletedMadeAgainOrRestored) {
  import(path, "first");
  LogReader reader(path);
  EXPECT_EQ(reader.refresh(), LogChange::none);
  std::filesystem::remove_all(path);
  EXPECT_THAT(error_of([&] { reader.refresh(); }), HasSubstr("No such file"));
  import(path, "second");
  EXPECT_EQ(reader.refresh(), LogChange::replaced);
  back_up(path, copy);
  import(path, "lost");
  EXPECT_EQ(reader.refresh(), LogChange::written);
  for (const char* match : {"third", "fourth"}) import(copy, match);
  std::filesystem::remove_all(path);
  std::filesystem::rename(copy, path);
  EXPECT_EQ(reader.refresh(), LogChange::replaced);
  EXPECT_THAT(reader.view().matches(), testing::ElementsAre("fourth", "second", "third"));
}

TEST_F(LongLife, AReaderThatIsRefreshedLetsGoOfDeletedFiles) {
  const auto held = [this] {
    return std::ranges::count_if(open_files(::getpid()), [this](const std::string& file) {
      return file.starts_with(path) && file.ends_with(".sst (deleted)");
    });
  };
  import(path, "m");
  LogReader reader(path);
  LogWriter writer(path);
  prune_match(writer, "m");
  writer.reclaim_space();
  ASSERT_GT(held(), 0);
  reader.refresh();
  EXPECT_EQ(held(), 0);
}

TEST_F(LongLife, ManyShortWritersLeaveFewFiles) {
  std::size_t most = 0;
  for (int match = 0; match < 130; ++match) {
    import(path, fmt::format("m{:03}", match));
    most = std::max(most, tables().size());
  }
  EXPECT_LT(most, 60);
  EXPECT_EQ(audit(LogReader(path), {}).events, 130);
}

TEST_F(LongLife, SpaceThatAStopLeftUnreclaimedIsFreedByTheNextWriter) {
  import(path, "m", noise(200'000, 1));
  {
    LogWriter writer(path);
    prune_match(writer, "m");
    writer.commit();
  }
  const std::uint64_t before = bytes_under(path);
  LogWriter writer(path);
  ASSERT_TRUE(writer.holds_pruned());
  writer.request_reclaim();
  ASSERT_TRUE(eventually([&] { return writer.tend(), !writer.is_reclaiming(); }));
  EXPECT_FALSE(writer.holds_pruned());
  EXPECT_LT(bytes_under(path), before - 100'000);
}

TEST_F(LongLife, NoRoomForAnotherFileIsAnErrorThatLosesNothing) {
  FailingDisk disk(1);
  Seq committed = 0;
  const std::string text = noise(200'000, 1);
  EXPECT_THAT(error_of([&] {
                LogWriter writer(path, {.env = disk.env()});
                disk.refuse_new_files();
                for (; committed < 500; ++committed) {
                  writer.store(notes("m", "a", committed + 1, committed + 1, text).bytes);
                  writer.commit();
                }
              }),
              HasSubstr("disk is full"));
  EXPECT_EQ(stored_seqs(path, "m", "a"), seq_range(1, committed));
}

TEST_F(LongLife, AReaderBesideAWriterReportsAnyTableThatCannotBeOpened) {
  import(path, "m");
  const LogWriter writer(path);
  for (const std::filesystem::path& table : tables()) {
    const std::string intact = read_file(table);
    const std::size_t properties_end =
        intact.find(std::string("\0\0\0\0\1\0\0\0", 8), intact.find("value.size")) + 7;
    write_file(table, std::string(intact).replace(properties_end, 1, "\x80"));
    EXPECT_THAT(error_of([&] { const LogReader reader(path); }), HasSubstr("bad block of properties"));
    write_file(table, std::string(intact).replace(intact.size() - 1, 1, "?"));
    EXPECT_THAT(error_of([&] { const LogReader reader(path); }), HasSubstr(table.filename()));
    write_file(table, intact);
  }
}

}  // namespace
}  // namespace hindsight::storage

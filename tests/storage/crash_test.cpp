#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "base/error/error.hpp"
#include "storage/audit/audit.hpp"
#include "storage/log/log_writer.hpp"
#include "tests/support/failing_disk.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

using namespace test;

constexpr int kCrashesPerLog = 20;

// One log through many crashes, which also come as it is repacked and pruned. Like a publisher, it starts
// again each time from what was last acknowledged.
class CrashRun {
 public:
  CrashRun(std::uint32_t seed, bool syncs) : random_(seed), disk_(seed) {
    if (!syncs) disk_.ignore_syncs();
  }

  // Starts from a log that the first release wrote, so that the first crashes come as it takes the new
  // format.
  CrashRun& from_format_one() {
    const std::string fixture = HINDSIGHT_SOURCE_DIR "/tests/data/log-format-1/";
    std::filesystem::copy(fixture + "log", path_);
    checkpoints_ = read_checkpoints(fixture + "checkpoint.txt");
    old_events_ = audit(LogReader(path_), checkpoints_).events;
    return *this;
  }

  // What went wrong, or "no error".
  std::string run() {
    return error_of([this] {
      for (int crash = 0; crash < kCrashesPerLog; ++crash) {
        // A disk may fail and come back before the power goes.
        for (auto faults = 1 + random_() % 2; faults > 0; --faults) write_until_the_disk_fails();
        disk_.lose_power();
        if (is_log(path_)) check();
      }
    });
  }

 private:
  void write_until_the_disk_fails() {
    disk_.fail_after(random_() % 120);
    try {
      LogWriter writer(path_, {.env = disk_.env(), .repack_bytes = 1 + random_() % 2000});
      for (std::array<Seq, 3> sent = acknowledged_;; acknowledged_ = sent) {
        for (auto batches = 1 + random_() % 4; batches > 0; --batches) {
          const std::size_t source = random_() % sent.size();
          const Seq first = sent.at(source) + 1;
          sent.at(source) += 1 + random_() % (random_() % 16 == 0 ? 400 : 10);
          writer.store(notes("m", std::to_string(source), first, sent.at(source)).bytes);
        }
        if (random_() % 16 == 0) store_and_prune(writer);
        writer.commit();
        checkpoints_.push_back(
            Checkpoint::of(writer.id(), writer.tree().size(), writer.tree().root(), std::nullopt));
      }
    } catch (const Error& error) {
      if (std::string_view(error.what()).find("disk is full") == std::string_view::npos) throw;
    }
  }

  void store_and_prune(LogWriter& writer) {
    ++pruned_seq_;
    writer.store(notes("gone", "a", pruned_seq_, pruned_seq_).bytes);
    prune_match(writer, "gone");
    if (random_() % 2 == 0) writer.reclaim_space();
  }

  void check() const {
    std::uint64_t others =
        audit(LogReader(path_), checkpoints_).events - stored_seqs(path_, "gone", "a").size();
    for (std::size_t source = 0; source < acknowledged_.size(); ++source) {
      const std::vector<Seq> seqs = stored_seqs(path_, "m", std::to_string(source));
      if (seqs.size() < acknowledged_.at(source)) throw Error("acknowledged events were lost");
      if (seqs != seq_range(1, seqs.size())) throw Error("there is a hole or a repeat");
      others -= seqs.size();
    }
    if (others != old_events_) throw Error("the events that it had at first were lost");
  }

  TemporaryDirectory scratch_;
  std::string path_ = scratch_ / "log";
  std::mt19937 random_;
  FailingDisk disk_;
  std::array<Seq, 3> acknowledged_{};
  Seq pruned_seq_ = 0;
  std::uint64_t old_events_ = 0;
  std::vector<Checkpoint> checkpoints_;
};

TEST(Crash, AllThatWasAcknowledgedIsThereOnce) {
  for (int seed = 0; seed < rounds_from("HINDSIGHT_CRASHES", 60) / kCrashesPerLog; ++seed) {
    ASSERT_EQ(CrashRun(seed, true).run(), "no error") << "seed " << seed;
  }
}

TEST(Crash, ALogOfFormatOneLosesNothingAsItIsRecordedInto) {
  for (int seed = 0; seed < rounds_from("HINDSIGHT_CRASHES", 60) / kCrashesPerLog; ++seed) {
    ASSERT_EQ(CrashRun(seed, true).from_format_one().run(), "no error") << "seed " << seed;
  }
}

TEST(Crash, TheSameTestFailsWithSyncTurnedOff) {
  EXPECT_THAT(CrashRun(0, false).run(),
              testing::AnyOf(testing::HasSubstr("once reached"), testing::HasSubstr("were lost")));
}

// Reclaiming a pruned match leaves blocks of the journal in a table file. Closing then repacks them, and
// compacts that file when all its blocks are deleted.
TEST(Crash, ADiskThatFillsAtAnyWriteOfClosingLosesNothing) {
  FailingDisk disk(1);
  std::uint64_t operations = 0;
  for (bool has_failed = true; has_failed; ++operations) {
    const TemporaryDirectory scratch;
    const std::string path = scratch / "log";
    {
      LogWriter writer(path, {.env = disk.env()});
      writer.store(notes("m", "a", 1, 5).bytes);
      writer.store(notes("gone", "a", 1, 5).bytes);
      prune_match(writer, "gone");
      writer.store(notes("m", "a", 6, 10).bytes);
      writer.reclaim_space();
      disk.fail_after(operations);
    }
    has_failed = disk.has_failed();
    disk.lose_power();
    ASSERT_EQ(stored_seqs(path, "m", "a"), seq_range(1, 10)) << "after " << operations << " operations";
  }
  EXPECT_GT(operations, 10);
}

}  // namespace
}  // namespace hindsight::storage

#include <gmock/gmock.h>

#include "storage/audit/audit.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/tail/prunings.hpp"
#include "storage/upkeep/salvage.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

using namespace test;

TEST(Placeholders, KeepOutWhatTheLogLacksAndLeaveTheAuditWhole) {
  const TemporaryDirectory scratch;
  const std::string path = scratch / "log";
  Tail tail;
  std::optional<LogWriter> writer(std::in_place, path, WriterOptions{.on_append = [&](SharedBlock block) {
                                    tail.append(std::move(block));
                                  }});
  writer->store(notes("m", "a", 4, 5).bytes);
  writer->keep_out({"m", "a", {1, 100'000}, wall_clock_now()});
  EXPECT_EQ(writer->store(notes("m", "a", 1, 3).bytes), 0);
  EXPECT_EQ(writer->store(notes("m", "a", 99'999, 100'001).bytes), 1);
  writer->commit();
  tail.mark_durable(writer->tree().size());

  History history(path, tail);
  EXPECT_FALSE(history.at(Position{1}, [](auto, auto) { return true; })->batch);
  const Prunings prunings = read_prunings(history, {}, history.end());
  ASSERT_EQ(prunings.found.size(), 1);
  EXPECT_THAT(prunings.found[0].events,
              testing::ElementsAre(testing::Field(&PrunedEvents::seqs, SeqRange{1, 3}),
                                   testing::Field(&PrunedEvents::seqs, SeqRange{6, 100'000})));
  for (const char* where : {"in the journal", "at rest"}) {
    EXPECT_THAT(stored_seqs(path, "m", "a"), testing::ElementsAre(4, 5, 100'001)) << where;
    EXPECT_EQ(audit(LogReader(path), {}).pruned_events, 99'998) << where;
    writer.reset();
  }
  EXPECT_THAT(salvage(path, scratch / "copy").losses, testing::IsEmpty());
}

TEST(PrunedSources, AreThoseThatWentFromBesideOthersAndNotAnEarlierPlay) {
  const TemporaryDirectory scratch;
  LogWriter writer(scratch / "log");
  const auto second = [](int count) { return WallTime(std::chrono::seconds(count)); };
  const auto play = [&](const char* source, int time) {
    writer.append(BatchPreparer().prepare(notes("m", source, 1, 1).bytes), {.time = second(time)});
  };
  play("earlier", 1);
  prune_match(writer, "m", second(2));
  play("erased", 3);
  play("left", 4);
  EXPECT_THAT(writer.view().pruned_sources("m"), testing::IsEmpty());
  prune_sources(writer, {writer.view().find_source("m", "erased").value()}, second(5));
  EXPECT_THAT(writer.view().pruned_sources("m"), testing::ElementsAre("erased"));
}

}  // namespace
}  // namespace hindsight::storage

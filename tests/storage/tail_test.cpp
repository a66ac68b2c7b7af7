#include <gmock/gmock.h>

#include "storage/log/log_writer.hpp"
#include "storage/tail/history.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

using namespace test;

SharedBlock block_of(std::uint64_t position, std::string_view batch) {
  BlockWriter block(BlockPlace::journal);
  block.add({.position = Position{position}, .seqs = {1, 1}, .journaled = batch});
  return std::make_shared<const EnvelopeBlock>(BlockPlace::journal, Position{position}, block.finish());
}

TEST(Tail, NeverShowsAWriteThatAFaultLost) {
  Tail tail;
  tail.append(block_of(0, "kept"));
  tail.append(block_of(1, "lost"));
  EXPECT_EQ(tail.find(Position{0}), nullptr);
  tail.mark_durable(1);
  EXPECT_EQ(tail.find(Position{1}), nullptr);
  EXPECT_EQ(tail.generation(), 1);
  tail.append(block_of(1, "again"));
  tail.mark_durable(2);
  EXPECT_EQ(tail.find(Position{0})->rows()[0].journaled, "kept");
  EXPECT_EQ(tail.find(Position{1})->rows()[0].journaled, "again");
}

TEST(Tail, KeepsWhatCameAfterTheLastBatchThatWasPruned) {
  const TemporaryDirectory scratch;
  Tail tail;
  LogWriter writer(scratch / "log", {.on_append = std::bind_front(&Tail::append, &tail)});
  for (const char* match : {"old", "new"}) {
    writer.store(notes(match, "a", 1, 1).bytes);
    writer.commit();
  }
  prune_sources(writer, {SourceId{0}});
  writer.commit();
  tail.mark_durable(3);
  EXPECT_EQ(tail.find(Position{0}), nullptr);
  EXPECT_NE(tail.find(Position{1}), nullptr);
}

TEST(History, GivesTheSameBatchesFromMemoryTheJournalAndAtRestUntilTheyArePruned) {
  for (const std::size_t tail_bytes : {std::size_t{0}, kDefaultTailBytes}) {
    const TemporaryDirectory scratch;
    Tail tail(tail_bytes);
    LogWriter writer(scratch / "log",
                     {.repack_bytes = 200, .on_append = std::bind_front(&Tail::append, &tail)});
    const auto commit = [&] {
      writer.commit();
      tail.mark_durable(writer.tree().size());
    };
    const auto batch_at = [](History& history, Seq seq) {
      return history.at(Position{seq - 1}, [](auto, auto) { return true; })->batch;
    };
    History early(scratch / "log", tail);
    History late(scratch / "log", tail);
    for (Seq seq = 1; seq <= 100; ++seq) {
      writer.store(notes("m", "a", seq, seq).bytes);
      commit();
      ASSERT_EQ(batch_at(early, seq), notes("m", "a", seq, seq).bytes);
    }
    for (Seq seq = 1; seq <= 100; ++seq) ASSERT_EQ(batch_at(late, seq), notes("m", "a", seq, seq).bytes);
    prune_sources(writer, {SourceId{0}});
    commit();
    EXPECT_EQ(batch_at(early, 100), std::nullopt);
    EXPECT_EQ(batch_at(late, 1), std::nullopt);
  }
}

}  // namespace
}  // namespace hindsight::storage

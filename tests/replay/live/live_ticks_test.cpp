#include <gmock/gmock.h>

#include <map>

#include "tests/replay/live/checked_log.hpp"
#include "tests/replay/live/plays.hpp"
#include "tests/replay/ticks/model_game.hpp"

namespace hindsight::test {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::StartsWith;

// In the order of play.
Batches batches_of(const TickGame& game) {
  Batches batches;
  std::map<std::string, BatchingSink, std::less<>> sinks;
  const auto keep = [&](SealedBatch batch) { batches.push_back(std::move(batch)); };
  play(game, [&](std::string_view source) -> EventSink& {
    return sinks.try_emplace(std::string(source), "m", source, keep, 50).first->second;
  });
  for (auto& [name, sink] : sinks) sink.seal();
  return batches;
}

void append_and_check(CheckedLog& log, std::span<const SealedBatch> batches, std::size_t at_once) {
  for (std::size_t first = 0; first < batches.size(); first += at_once) {
    log.append(batches.subspan(first, std::min(at_once, batches.size() - first)));
    log.check(std::chrono::milliseconds(100));
  }
}

TEST(LiveTicks, EachMistakeIsToldAsVerifyTellsItThoughTheRecorderRestarts) {
  for (int mistake = 0; mistake <= static_cast<int>(TickMistake::confirmed_guess); ++mistake) {
    for (const bool peers : {false, true}) {
      SCOPED_TRACE(testing::Message() << "mistake " << mistake << (peers ? " between peers" : ""));
      const Batches batches =
          batches_of({.peers = peers, .frames = 300, .mistake = static_cast<TickMistake>(mistake)});
      CheckedLog log;
      append_and_check(log, std::span(batches).first(batches.size() / 2), 4);
      log.save();
      log.restart();
      append_and_check(log, std::span(batches).subspan(batches.size() / 2), 4);
      log.settle();
      EXPECT_EQ(log.told, log.offline());
      EXPECT_THAT(log.problems, IsEmpty());
    }
  }
}

TEST(LiveTicks, ADesyncIsToldWhileTheMatchIsStillBeingPlayed) {
  const Batches batches = batches_of({.peers = true, .frames = 1000, .mistake = TickMistake::partial_load});
  CheckedLog log;
  append_and_check(log, std::span(batches).first(batches.size() / 2), 4);
  EXPECT_THAT(log.told, Contains(StartsWith("desync m player1")));
}

TEST(LiveTicks, ClientsWhoseServerIsLateAreNotTakenForPeers) {
  const auto write = [](EventSink& sink, std::string_view input, std::string_view client) {
    const Name timeline = sink.intern("hero");
    sink.write(event::TickSimulated{timeline, 1, input, "0", input, sink.intern(client)});
    sink.write(event::TickConfirmed{timeline, 1, input, sink.intern(client)});
  };
  GrowingSource alice("m", "alice");
  GrowingSource bob("m", "bob");
  write(alice.sink(), "1", "");
  write(bob.sink(), "2", "");
  const Batches server = whole_source("m", "server", [&](EventSink& sink) {
    write(sink, "1", "alice");
    write(sink, "2", "bob");
  });
  CheckedLog log;
  for (const Batches& batches : {alice.take(), bob.take(), server, alice.stop(), bob.stop()})
    append_and_check(log, batches, 1);
  log.settle();
  EXPECT_THAT(log.told, IsEmpty());
}

TEST(LiveTicks, ASourceThatArrivesMoreThanAWindowLateIsStillCompared) {
  for (const bool peers : {false, true}) {
    Batches batches =
        batches_of({.peers = peers,
                    .frames = 6000,
                    .checksums = true,
                    .mistake = peers ? TickMistake::confirmed_guess : TickMistake::clamped_input});
    std::ranges::sort(batches, {}, [](const SealedBatch& batch) {
      return std::tie(batch.header.source, batch.header.first_seq);
    });
    CheckedLog log;
    append_and_check(log, batches, 50);
    log.settle();
    EXPECT_THAT(log.told, Contains(StartsWith("input-mismatch")));
    EXPECT_EQ(log.told, log.offline());
    EXPECT_THAT(log.problems, IsEmpty());
  }
}

}  // namespace
}  // namespace hindsight::test

#include <gmock/gmock.h>

#include <random>

#include "services/game/bugs/bugs.hpp"
#include "tests/replay/live/checked_log.hpp"
#include "tests/replay/live/plays.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;
using testing::StartsWith;

// Up to two plays at once under each name: in the order of play, a source at a time, or in no order.
Batches random_round(std::mt19937& random, std::span<const std::string> matches, int& plays) {
  std::multimap<double, SealedBatch> by_time;
  for (const std::string& match : matches) {
    for (auto left = &match == matches.data() ? 1 + random() % 2 : random() % 3; left != 0; --left) {
      const std::string bug(game::all_bugs()[random() % game::all_bugs().size()].name);
      double time = 0;
      for (SealedBatch& batch : simulated_play(match, ++plays, {.seed = random(), .seconds = 3, .bug = bug}))
        by_time.emplace(time += std::uniform_real_distribution()(random), std::move(batch));
    }
  }
  Batches batches;
  for (auto& [time, batch] : by_time) batches.push_back(std::move(batch));
  const auto order = random() % 3;
  const auto by_source = [](const SealedBatch& batch) {
    return std::tie(batch.header.source, batch.header.first_seq);
  };
  if (order == 1) std::ranges::sort(batches, {}, by_source);
  if (order == 2) std::ranges::shuffle(batches, random);
  return batches;
}

void append_with_mishaps(CheckedLog& log, std::span<const SealedBatch> batches, std::mt19937& random) {
  while (!batches.empty()) {
    const std::size_t count = std::min<std::size_t>(batches.size(), 1 + random() % 60);
    log.append(batches.first(count));
    batches = batches.subspan(count);
    if (random() % 2 == 0) log.check();
    if (random() % 3 == 0) log.save();
    if (random() % 8 == 0) log.restart();
  }
}

// A match that is pruned before it has ended may or may not have told its findings by then.
TEST(LiveEqualsOffline, OverOrdersRestartsPruningsAndReusedNames) {
  constexpr std::array kTails = {std::size_t{0}, std::size_t{20'000}, storage::kDefaultTailBytes};
  const std::array<std::string, 2> matches = {"default", "other"};
  for (int seed = 1; seed <= rounds_from("HINDSIGHT_LIVE_SEEDS", 12); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    std::mt19937 random(static_cast<unsigned>(seed));
    CheckedLog log(kTails.at(static_cast<std::size_t>(seed) % kTails.size()));
    Told required;
    Told allowed;
    int plays = 0;
    for (int rounds_left = 4; rounds_left >= 0; --rounds_left) {
      append_with_mishaps(log, random_round(random, matches, plays), random);
      const Told offline = log.offline();
      allowed.insert(offline.begin(), offline.end());
      if (rounds_left == 0 || random() % 3 != 0) {
        log.settle();
        required.insert(offline.begin(), offline.end());
      }
      if (random() % 2 == 0) log.prune(matches.at(random() % matches.size()));
    }
    Told missed;
    Told invented;
    std::ranges::set_difference(required, log.told, std::inserter(missed, missed.end()));
    std::ranges::set_difference(log.told, allowed, std::inserter(invented, invented.end()));
    EXPECT_THAT(required, testing::Not(IsEmpty()));
    EXPECT_THAT(missed, IsEmpty());
    EXPECT_THAT(invented, IsEmpty());
    EXPECT_THAT(log.problems, IsEmpty());
    EXPECT_THAT(log.let_go, IsEmpty());
  }
}

// Each side's batches in turn, with a check after each.
void append_one_after_the_other(CheckedLog& log, const Batches& first, const Batches& second) {
  for (const Batches* batches : {&first, &second}) {
    for (const SealedBatch& batch : *batches) {
      log.append({&batch, 1});
      log.check(std::chrono::milliseconds(100));
    }
  }
  log.settle();
}

TEST(LiveEqualsOffline, ThoughOneSideIsMoreSyncLabelsAheadThanAreRemembered) {
  const Batches client = whole_source("m", "alice", [](EventSink& sink) { observe(sink, 40'000, 9000); });
  const Batches server = whole_source("m", "server", [](EventSink& sink) { observe(sink, 40'000); });
  for (const bool server_first : {false, true}) {
    CheckedLog log;
    append_one_after_the_other(log, server_first ? server : client, server_first ? client : server);
    EXPECT_THAT(log.told, ElementsAre(StartsWith("divergence m alice")));
    EXPECT_EQ(log.told, log.offline());
  }
}

TEST(LiveEqualsOffline, ThoughOneSideIsALapOfKeysAhead) {
  const Batches client = whole_source("m", "alice", [](EventSink& sink) { activate(sink, 40'000); });
  const Batches server =
      whole_source("m", "server", [](EventSink& sink) { answer(sink, "alice", 40'000, 7); });
  for (const bool server_first : {false, true}) {
    CheckedLog log;
    append_one_after_the_other(log, server_first ? server : client, server_first ? client : server);
    EXPECT_THAT(log.told, ElementsAre(StartsWith("silent-misprediction"), StartsWith("verdict-mismatch")));
    EXPECT_EQ(log.told, log.offline());
    // The match was read several times.
    EXPECT_THAT(log.verdicts,
                ElementsAre(Pair("accepted", 39'999), Pair("confirmed", 40'000), Pair("refused", 1)));
  }
}

TEST(LiveVerdicts, AreEachToldOnceOverOrdersRestartsAndReusedNames) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    CheckedLog log(seed % 2 == 0 ? 0 : storage::kDefaultTailBytes);
    for (int play = 1; play <= 3; ++play) {
      const std::string client = fmt::format("alice~{}", play);
      Batches batches = whole_source("m", client, [](EventSink& sink) { activate(sink, 2000); });
      for (SealedBatch& batch : whole_source("m", fmt::format("server~{}", play),
                                             [&](EventSink& sink) { answer(sink, client, 2000); }))
        batches.push_back(std::move(batch));
      const bool is_in_order = seed % 3 != 0;
      if (!is_in_order) std::ranges::shuffle(batches, random);
      for (const SealedBatch& batch : batches) {
        log.append({&batch, 1});
        if (random() % 2 == 0) continue;
        log.check();
        log.save();
        // A batch that is waiting for an earlier one at a restart goes uncounted.
        if (is_in_order && random() % 2 == 0) log.restart();
      }
      log.settle();
    }
    EXPECT_THAT(log.verdicts, ElementsAre(Pair("accepted", 6000), Pair("confirmed", 6000)));
  }
}

TEST(LiveEqualsOffline, ASideThatCatchesUpIsComparedBeforeTheMatchEnds) {
  const Batches client = whole_source("m", "alice", [](EventSink& sink) { activate(sink, 10'000); });
  const Batches server =
      whole_source("m", "server", [](EventSink& sink) { answer(sink, "alice", 10'000, 7); });
  CheckedLog log;
  log.append(std::span(client).first(client.size() - 1));
  log.check();
  log.append(std::span(server).first(1));
  log.settle();
  EXPECT_THAT(log.told, ElementsAre(StartsWith("verdict-mismatch")));
}

TEST(LiveEqualsOffline, ARestartAddsNothingToALongCleanMatch) {
  const Batches client = whole_source("m", "alice", [](EventSink& sink) { observe(sink, 40'000); });
  const Batches server = whole_source("m", "server", [](EventSink& sink) { observe(sink, 40'000); });
  CheckedLog log;
  for (std::size_t place = 0; place < client.size(); ++place) {
    log.append({&client[place], 1});
    log.append({&server[place], 1});
    log.check();
    log.save();
    if (place + 3 == client.size()) log.restart();
  }
  log.settle();
  EXPECT_THAT(log.told, IsEmpty());
}

TEST(LiveEqualsOffline, APlayIsNotJudgedWithOneThatWasPruned) {
  for (const bool has_ended : {false, true}) {
    CheckedLog log;
    // While a server is cut off, no other's silence proves anything.
    log.append(std::span<const SealedBatch>(whole_source("m", "server~0", [](EventSink& sink) {
                 observe(sink, 3000);
               })).first(1));
    log.check();
    if (has_ended) {
      log.save();
      log.restart();
      log.check(std::chrono::minutes(2));
    }
    log.prune("m");
    log.append(short_faulty_play("m", 1));
    log.settle();
    log.check(std::chrono::minutes(2));
    EXPECT_THAT(log.told, SizeIs(2));
    EXPECT_EQ(log.told, log.offline());
  }
}

TEST(LiveEqualsOffline, ASourceThatGoesOnAfterAPruningIsNotWaitedFor) {
  const Batches batches = whole_source("m", "alice", [](EventSink& sink) {
    observe(sink, 2500);
    sink.write(event::EffectApplied{.handle = 1,
                                    .actor = sink.intern("ogre"),
                                    .effect = sink.intern("hit"),
                                    .origin = Origin::predicted,
                                    .key = 1,
                                    .damage = true});
  });
  CheckedLog log;
  log.append({&batches.at(0), 1});
  log.check();
  log.prune("m");
  log.append(short_faulty_play("m", 1));
  log.check(std::chrono::milliseconds(100));
  log.append({&batches.at(1), 1});
  log.settle();
  EXPECT_THAT(log.told, testing::Contains(StartsWith("unpredictable-effect")));
  EXPECT_EQ(log.told, log.offline());
}

TEST(LiveEqualsOffline, AClientThatComesAfterItsPlayWasJudgedIsStillPaired) {
  CheckedLog log;
  for (int play = 1; play <= 4; ++play) {
    const Batches batches = short_faulty_play("m", play);
    log.append({&batches.back(), 1});
    log.settle();
    log.append({&batches.front(), 1});
    log.settle();
  }
  EXPECT_THAT(log.told, SizeIs(8));
  EXPECT_EQ(log.told, log.offline());
}

}  // namespace
}  // namespace hindsight::test

#include <gmock/gmock.h>

#include <csignal>

#include "tests/replay/live/checked_log.hpp"
#include "tests/replay/live/plays.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;

TEST(LiveMemory, ThousandsOfPlaysUnderOneNameAreAllCheckedAndNoneIsReadOverAndOver) {
  constexpr int kPlays = 2100;
  CheckedLog log;
  for (int play = 1; play <= kPlays; ++play) {
    log.append(short_faulty_play("default", play));
    if (play % 100 == 0) log.settle();
  }
  EXPECT_EQ(log.told.size(), 2 * kPlays);
  EXPECT_LT(log.tellings, 3 * kPlays);
  EXPECT_EQ(log.told, log.offline());
  EXPECT_THAT(log.problems, testing::IsEmpty());
  EXPECT_LT(log.peak_mebibytes, 24);
}

TEST(LiveMemory, APlayThatHasEndedLeavesLittleBehindEvenWhenItIsReadAgain) {
  CheckedLog log;
  for (int play = 1; play <= 20; ++play) {
    const std::string alice = "alice~" + std::to_string(play);
    log.append(whole_source("default", alice, [](EventSink& sink) {
      activate(sink, 2000);
      observe(sink, 2000);
    }));
    log.append(whole_source("default", "server~" + std::to_string(play), [&](EventSink& sink) {
      answer(sink, alice, 2000);
      observe(sink, 2000);
    }));
    log.check();
    log.save();
    if (play == 19) log.restart();
  }
  log.settle();
  EXPECT_THAT(log.told, testing::IsEmpty());
  EXPECT_LT(log.peak_mebibytes, 6);
}

TEST(LiveMemory, OneSideAloneKeepsNothingForTheOther) {
  for (const std::string source : {"alice", "server"}) {
    CheckedLog log;
    log.append(whole_source("m", source, [&](EventSink& sink) {
      source == "alice" ? activate(sink, 100'000) : answer(sink, "alice", 100'000);
    }));
    log.settle();
    EXPECT_LT(log.peak_mebibytes, 4) << source;
  }
}

TEST(LiveMemory, MatchesThatHaveEndedCostNothingWhetherOrNotTheyArePruned) {
  const auto peak_after = [](int rounds) {
    CheckedLog log(0);
    for (int round = 0; round < rounds; ++round) {
      for (int match = 0; match < 100; ++match)
        log.append(short_faulty_play(fmt::format("{}-{}", round, match), 1));
      log.settle();
      for (int match = 0; match < 50; ++match) log.prune(fmt::format("{}-{}", round, match));
    }
    log.check();
    EXPECT_EQ(log.told.size(), rounds * 200);
    log.save();
    log.restart();
    log.settle();
    EXPECT_EQ(log.tellings, log.told.size());
    EXPECT_THAT(log.pruned_unchecked, testing::IsEmpty());
    return log.peak_mebibytes;
  };
  EXPECT_LT(peak_after(10), 1.1 * peak_after(2));
}

TEST(LiveMemory, APrunedMatchIsNotHeldOrLetGoOfByAVerifierThatIsBehind) {
  CheckedLog log;
  log.append(short_faulty_play("old", 1));
  log.prune("old");
  log.check();
  log.check(std::chrono::minutes(2));
  EXPECT_THAT(log.let_go, testing::IsEmpty());
  EXPECT_EQ(log.peak_mebibytes, 0);
}

TEST(Unchecked, AMatchThatIsPrunedBeforeItIsJudgedIsReported) {
  for (const std::size_t tail_bytes : {std::size_t{0}, storage::kDefaultTailBytes}) {
    CheckedLog log(tail_bytes);
    log.append(short_faulty_play("judged", 1));
    log.settle();
    log.append(std::span<const SealedBatch>(whole_source("open", "alice", [](EventSink& sink) {
                 observe(sink, 3000);
               })).first(1));
    log.check();
    log.append(short_faulty_play("unread", 1));
    for (const char* match : {"judged", "open", "unread"}) log.prune(match);
    log.append(short_faulty_play("judged", 2));
    log.settle();
    EXPECT_THAT(log.pruned_unchecked, testing::UnorderedElementsAre(HasSubstr("open"), HasSubstr("unread")));
  }
}

TEST(Unchecked, WhatWasPrunedBeforeThereWasAVerifierIsNotReported) {
  CheckedLog log(0);
  log.append(short_faulty_play("old", 1));
  log.prune("old");
  log.restart();
  log.settle();
  EXPECT_THAT(log.pruned_unchecked, testing::IsEmpty());
}

TEST(Unchecked, SidesThatAreOutOfStepDoNotCountAsCheckedAndAreComparedInTime) {
  const Batches client = whole_source("m", "alice", [](EventSink& sink) { activate(sink, 100'000); });
  const Batches server =
      whole_source("m", "server", [](EventSink& sink) { answer(sink, "alice", 9000, 2500); });
  CheckedLog log;
  log.append(std::span(client).first(client.size() - 1));
  log.append(std::span(server).first(1));
  log.check();
  EXPECT_TRUE(log.is_all_checked());
  log.append(std::span(server).subspan(1, server.size() - 3));
  log.check(std::chrono::seconds(20));
  EXPECT_THAT(log.told, testing::IsEmpty());
  EXPECT_FALSE(log.is_all_checked());
  log.append(std::span(server).subspan(server.size() - 2, 1));
  log.check(std::chrono::seconds(1));
  EXPECT_THAT(log.told, testing::Contains(testing::StartsWith("verdict-mismatch")));
  EXPECT_TRUE(log.is_all_checked());
}

Batches leaking_match() {
  return whole_source("leak", "server", [](EventSink& sink) {
    for (std::uint64_t handle = 1; handle <= 20'000; ++handle)
      sink.write(event::EffectApplied{handle, sink.intern("hero"), sink.intern("burn"), Origin::authority});
  });
}

TEST(Budget, AMatchThatPassesItIsReportedOnceAndTheOthersGoOn) {
  CheckedLog log(storage::kDefaultTailBytes, {.match_memory = 1U << 20U});
  for (const SealedBatch& batch : leaking_match()) {
    log.append({&batch, 1});
    log.check(std::chrono::seconds(batch.header.first_seq > 15'000 ? 100 : 0));
  }
  log.append(short_faulty_play("next", 1));
  log.settle();
  EXPECT_THAT(log.problems,
              testing::ElementsAre(testing::AllOf(HasSubstr("leak"), HasSubstr("more than 1 MiB"))));
  EXPECT_THAT(log.told, testing::SizeIs(2));
  EXPECT_LT(log.peak_mebibytes, 1.5);
  log.append(std::span<const SealedBatch>(short_faulty_play("leak", 2)).first(1));
  log.settle();
  EXPECT_THAT(log.problems, testing::SizeIs(2));
}

TEST(Budget, EachCommandSaysWhichMatchPassedIt) {
  const TemporaryDirectory directory;
  const std::string log = directory / "log";
  {
    storage::LogWriter writer(log);
    for (const Batches& batches : {leaking_match(), short_faulty_play("next", 1)}) {
      for (const SealedBatch& batch : batches) writer.store(batch.bytes);
    }
    writer.commit();
  }
  const Ran ran = run_hindsight({"verify", log, "--match-memory", "1M"});
  EXPECT_THAT(ran.out, HasSubstr("error[verdict-mismatch]"));
  EXPECT_THAT(ran.out, testing::ContainsRegex("in match leak, server is past .* more than 1 MiB of memory"));
  for (const auto& [size, status] : {std::pair("1M", 1), {"64M", 0}, {"0", 2}}) {
    EXPECT_EQ(
        run_hindsight({"verify", log, "--match", "leak", "--fail-on", "incomplete", "--match-memory", size})
            .status,
        status);
  }

  RecorderProcess recorder(log, {"--match-memory", "1M"});
  EXPECT_TRUE(eventually([&] { return recorder.process().err().find("is set aside") != std::string::npos; }));
  const Ran subscribed = run_hindsight({"subscribe", recorder.endpoint(), "--findings", "--no-follow"});
  EXPECT_THAT(subscribed.out, HasSubstr("verdict-mismatch"));
  EXPECT_THAT(subscribed.err,
              testing::ContainsRegex("server. is not checked after #[0-9]+: match .leak. is set aside"));
  EXPECT_EQ(recorder.stop(SIGTERM), 0);
}

}  // namespace
}  // namespace hindsight::test

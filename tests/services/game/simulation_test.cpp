#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <deque>
#include <set>

#include "base/error/error.hpp"
#include "replay/verify/match_verifier.hpp"
#include "schemas/events/memory_source.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "services/game/bugs/bugs.hpp"
#include "tests/services/game/judged_match.hpp"

namespace hindsight::game {
namespace {

using testing::IsEmpty;

// HINDSIGHT_SEEDS in the environment sets another number.
std::uint64_t seeds_to_play(std::uint64_t usual) {
  const char* asked = std::getenv("HINDSIGHT_SEEDS");  // NOLINT(concurrency-mt-unsafe): there is one thread.
  return asked != nullptr ? std::stoull(asked) : usual;
}

void expect_clean(const JudgedMatch& match) {
  EXPECT_THAT(match.errors, IsEmpty()) << match.first_error;
  EXPECT_TRUE(match.whole);
  EXPECT_TRUE(match.result.match.settled);
  EXPECT_TRUE(match.result.match.agreed);
  EXPECT_EQ(match.result.match.dropped, 0U);
}

std::vector<std::string> traces_of(const Simulation& simulation, const KeepGoing& keep_going = {}) {
  Names names;
  std::deque<MemorySource> sources;
  simulate(simulation, [&](std::string_view) { return &sources.emplace_back(names); }, keep_going);
  std::vector<std::string> traces;
  for (const MemorySource& source : sources) {
    traces.emplace_back();
    for (const Event& event : source.events()) append_trace_line(traces.back(), "match", "source", event);
  }
  return traces;
}

// One match in ten has a key in every frame. One in 250 has enough for the numbers to come round.
Simulation hostile(std::uint64_t seed) {
  if (seed % 250 == 1)
    return {.seed = seed, .clients = 1, .seconds = 100, .network = kHostileNetwork, .mash = 10};
  return {.seed = seed,
          .clients = 1 + static_cast<int>(seed % 3),
          .network = kHostileNetwork,
          .mash = seed % 10 == 0 ? 1 : 0};
}

TEST(Simulation, AHostileNetworkCausesEveryOddOrderAndNoError) {
  Counts seen;
  for (std::uint64_t seed = 1; seed <= seeds_to_play(HINDSIGHT_HOSTILE_SEEDS) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const JudgedMatch match = judge(hostile(seed));
    expect_clean(match);
    // A stall hides a stun for as long as it lasts, and a player who mashes is refused in every frame of one.
    EXPECT_THAT(match.warnings, testing::Each(testing::Key("repeated-refusal")));
    seen["events"] += match.events;
    for (const auto& [order, count] : match.orders) seen[order] += count;
    for (const auto& [rule, count] : match.warnings) seen["warning: " + rule] += count;
  }
  for (const auto& [what, count] : seen) fmt::print("{:>10} {}\n", count, what);
  for (const char* order : {"catch-up after a rejection",
                            "a rejection with no catch-up ever",
                            "catch-up before confirmed",
                            "catch-up before rejected",
                            "catch-up twice",
                            "catch-up for a later key first",
                            "replicated effect before confirmed",
                            "server's end before catch-up",
                            "server's end after catch-up",
                            "ended on the client before its verdict",
                            "rejected with key 0",
                            "state before its acknowledgement",
                            "data before its task",
                            "a task before its data",
                            "swept by a disconnect",
                            "refused: parent_rejected",
                            "more than 32 keys in flight",
                            "a key's number used again",
                            "a predicted removal",
                            "a predicted removal undone",
                            "an actor hidden and seen again"}) {
    EXPECT_GT(seen[order], 0U) << order;
  }
}

TEST(Simulation, AHostileNetworkCausesNoErrorWhenTheServerConfirmsAndAtOnceCancels) {
  JudgedMatch match = judge({.network = kHostileNetwork, .bug = "check-after-confirm"});
  expect_clean(match);
  EXPECT_GT(match.orders["confirmed and at once cancelled"], 0U);
}

TEST(Simulation, ACorrectMatchHasNoWarningsHoweverManyPlay) {
  for (std::uint64_t seed = 1; seed <= seeds_to_play(15); ++seed) {
    const int clients = 2 + static_cast<int>(seed % 15);
    SCOPED_TRACE(fmt::format("seed {}, {} clients", seed, clients));
    const JudgedMatch match = judge({.seed = seed, .clients = clients, .seconds = 10});
    expect_clean(match);
    EXPECT_THAT(match.warnings, IsEmpty());
    EXPECT_GT(match.result.rejected, 0U);
  }
}

TEST(Simulation, EvenAShortMatchHasConfirmsAndRejections) {
  for (std::uint64_t seed = 1; seed <= seeds_to_play(20); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const JudgedMatch match = judge({.seed = seed, .seconds = 4});
    expect_clean(match);
    EXPECT_THAT(match.warnings, IsEmpty());
    EXPECT_GT(match.result.confirmed, 0U);
    EXPECT_GT(match.result.rejected, 0U);
    EXPECT_TRUE(
        judge({.seed = seed, .seconds = 4, .bug = "forgotten-undo"}).errors.contains("missing-rollback"));
  }
}

TEST(Simulation, SettlesOnAPerfectNetworkAndWithACrowd) {
  expect_clean(judge({.seconds = 5, .network = {.latency = 0, .jitter = 0, .loss = 0}}));
  expect_clean(judge({.clients = 12, .seconds = 3, .network = kHostileNetwork}));
}

TEST(Simulation, OneSeedAlwaysGivesTheSameEvents) {
  const Simulation simulation{.seed = 7, .seconds = 10, .network = kHostileNetwork};
  Simulation other = simulation;
  other.seed = 8;
  EXPECT_TRUE(traces_of(simulation) == traces_of(simulation));
  EXPECT_FALSE(traces_of(simulation) == traces_of(other));
}

TEST(Simulation, RecordingChangesNothing) {
  const Simulation simulation{.network = kHostileNetwork};
  EXPECT_EQ(simulate(simulation, [](std::string_view) { return nullptr; }).confirmed,
            judge(simulation).result.confirmed);
}

TEST(Simulation, AnInterruptedMatchIsTheStartOfTheWholeOne) {
  const std::vector whole = traces_of({.seconds = 4});
  const std::vector part = traces_of({.seconds = 4}, [](double seconds) { return seconds < 2; });
  for (std::size_t i = 0; i < whole.size(); ++i) {
    EXPECT_LT(part.at(i).size(), whole[i].size());
    EXPECT_TRUE(whole[i].starts_with(part[i]));
  }
}

TEST(Simulation, EverySettingChangesTheMatchsName) {
  const std::vector<Simulation> simulations{{},
                                            {.seed = 2},
                                            {.clients = 3},
                                            {.seconds = 21},
                                            {.network = {.latency = 1}},
                                            {.network = {.jitter = 1}},
                                            {.network = {.loss = 0.5}},
                                            {.network = {.duplication = 1}},
                                            {.network = {.stall_every = 1}},
                                            {.network = {.disconnect_every = 1}},
                                            {.bug = "undo-twice"},
                                            {.mash = 1}};
  std::set<std::string> names;
  for (const Simulation& simulation : simulations) names.insert(match_name(simulation));
  EXPECT_EQ(names.size(), simulations.size());
  EXPECT_EQ(match_name({.seed = 7}), "sim-7");
}

class PlantedBug : public testing::TestWithParam<std::size_t> {};

TEST_P(PlantedBug, IsCaughtByItsRuleAndNoOther) {
  const Bug& bug = all_bugs()[GetParam()];
  for (std::uint64_t seed = 1; seed <= seeds_to_play(5) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("{}, seed {}", bug.name, seed));
    const JudgedMatch faulty = judge({.seed = seed, .bug = std::string(bug.name)});
    if (replay::rule_named(bug.rule).severity == replay::Severity::error) {
      EXPECT_THAT(faulty.errors, testing::ElementsAre(testing::Key(bug.rule)));
    } else {
      EXPECT_THAT(faulty.errors, IsEmpty()) << faulty.first_error;
      EXPECT_THAT(faulty.warnings, testing::Contains(testing::Key(bug.rule)));
    }
  }
}

std::string bug_test_name(const testing::TestParamInfo<std::size_t>& info) {
  std::string name(all_bugs()[info.param].name);
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Each, PlantedBug, testing::Range(std::size_t{0}, all_bugs().size()), bug_test_name);

TEST(PlantedBugs, AreEachForADifferentRule) {
  std::set<std::string_view> rules;
  for (const Bug& bug : all_bugs()) rules.insert(bug.rule);
  EXPECT_EQ(rules.size(), all_bugs().size());
  EXPECT_THROW(find_bug("none-such"), Error);
}

TEST(PlantedBugs, OneThatSpoilsStateMakesTheSidesDisagree) {
  EXPECT_FALSE(judge({.seconds = 2, .bug = "whole-numbers"}).result.match.agreed);
}

}  // namespace
}  // namespace hindsight::game

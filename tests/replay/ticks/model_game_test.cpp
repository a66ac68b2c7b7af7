#include "tests/replay/ticks/model_game.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "replay/shrink/shrink.hpp"
#include "replay/verify/verify.hpp"
#include "schemas/events/memory_source.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::replay {
namespace {

using test::TickGame;
using test::TickMistake;

struct PlayedGame {
  explicit PlayedGame(const TickGame& game) {
    replayed = test::play(game, [&](std::string_view name) -> EventSink& {
      return sinks.try_emplace(std::string(name), *scene.names).first->second;
    });
    for (const auto& [name, sink] : sinks) scene.sources[name] = sink.events();
  }

  VerifyReport verified() const { return verify(Scenes(scene), {}, {.threads = 1}); }

  Scene scene;
  std::map<std::string, MemorySource> sinks;
  std::uint64_t replayed = 0;
};

std::vector<std::string> reasons_skipped(const VerifyReport& report) {
  std::vector<std::string> reasons;
  for (const SourceSummary& source : report.matches.at(0).sources) {
    for (const Skipped& skipped : source.skipped) reasons.push_back(skipped.reason);
  }
  return reasons;
}

class TickGameForms : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(, TickGameForms, testing::Bool(),
                         [](const auto& form) { return form.param ? "Peers" : "Server"; });

TEST_P(TickGameForms, ACorrectGameGivesNoFindingOnAHostileNetwork) {
  const int runs = test::rounds_from("HINDSIGHT_TICK_SEEDS", 1000);
  std::uint64_t replayed = 0;
  for (std::uint64_t seed = 1; std::cmp_less_equal(seed, runs); ++seed) {
    const PlayedGame game({.seed = seed,
                           .peers = GetParam(),
                           .players = 2 + seed % 2,
                           .frames = 120,
                           .checksums = seed % 3 != 0});
    const VerifyReport report = game.verified();
    ASSERT_TRUE(report.findings.empty()) << "seed " << seed << ": " << report.findings[0].message;
    ASSERT_EQ(report.verdict(), Verdict::clean) << "seed " << seed;
    replayed += game.replayed;
  }
  EXPECT_GT(replayed, 20U * static_cast<std::uint64_t>(runs));
}

TEST_P(TickGameForms, ALongMatchIsComparedToItsEndInFlatMemory) {
  PlayedGame game({.peers = GetParam(), .players = 3, .frames = 20'000, .checksums = true});
  // A player that also records much else falls behind unless the sources are read in step.
  std::vector<Event> chatty;
  for (const Event& event : game.scene.sources.at("player1")) {
    chatty.push_back(event);
    if (std::holds_alternative<event::TickSimulated>(event.body))
      chatty.insert(chatty.end(), 2, {0, event.frame, event.time, event::Note{"busy"}});
  }
  renumber(game.scene.sources.at("player1") = chatty);
  const VerifyReport report = verify(Scenes(game.scene), {.match_memory = 8U << 20U}, {.threads = 1});
  EXPECT_EQ(report.verdict(), Verdict::clean);
  EXPECT_THAT(reasons_skipped(report), testing::IsEmpty());
}

struct PlantedMistake {
  const char* name;
  TickMistake mistake;
  bool peers;
  std::set<std::string_view> rules;         // Each fires in some run, and one of them in nearly all.
  std::set<std::string_view> follow_ons{};  // These may fire too.
};

void PrintTo(const PlantedMistake& planted, std::ostream* out) { *out << planted.name; }

class TickMistakes : public testing::TestWithParam<PlantedMistake> {
 protected:
  static PlayedGame played(std::uint64_t seed) {
    return PlayedGame({.seed = seed,
                       .peers = GetParam().peers,
                       .frames = 300,
                       .checksums = seed % 2 == 0,
                       .mistake = GetParam().mistake});
  }
};

INSTANTIATE_TEST_SUITE_P(
    , TickMistakes,
    testing::ValuesIn(std::vector<PlantedMistake>{
        {"UnsavedCooldown", TickMistake::unsaved_cooldown, false, {"nondeterminism"}},
        {"PartialLoad", TickMistake::partial_load, false, {"wrong-restore"}, {"missed-correction"}},
        {"ShortReplay",
         TickMistake::short_replay,
         false,
         {"short-replay", "tick-skipped"},
         {"wrong-restore", "missed-correction"}},
        {"SoundInReplay", TickMistake::sound_in_replay, false, {"replayed-cue"}},
        {"NoReplay", TickMistake::no_replay, false, {"missed-correction"}},
        {"NewestInputOnly", TickMistake::newest_input_only, false, {"tick-skipped"}},
        {"StaleSnapshot",
         TickMistake::stale_snapshot,
         false,
         {"confirmed-reopened"},
         {"missed-correction", "wrong-restore"}},
        {"StaleAck", TickMistake::stale_ack, false, {"wrong-ack"}},
        {"ClampedInput", TickMistake::clamped_input, false, {"input-mismatch"}},
        {"PeersUnsavedCooldown", TickMistake::unsaved_cooldown, true, {"nondeterminism", "desync"}},
        {"PeersPartialLoad", TickMistake::partial_load, true, {"wrong-restore", "desync"}},
        {"PeersShortReplay",
         TickMistake::short_replay,
         true,
         {"short-replay", "tick-skipped"},
         {"wrong-restore", "desync", "input-mismatch", "confirmed-reopened"}},
        {"PeersSoundInReplay", TickMistake::sound_in_replay, true, {"replayed-cue"}},
        {"PeersConfirmedGuess", TickMistake::confirmed_guess, true, {"input-mismatch"}}}),
    [](const auto& planted) { return planted.param.name; });

TEST_P(TickMistakes, GetsItsRuleAndNoOther) {
  constexpr std::uint64_t kRuns = 20;
  std::set<std::string_view> fired;
  std::uint64_t caught = 0;
  for (std::uint64_t seed = 1; seed <= kRuns; ++seed) {
    const VerifyReport report = played(seed).verified();
    caught += std::ranges::any_of(GetParam().rules, [&](auto rule) { return report.counts.contains(rule); })
                  ? 1
                  : 0;
    for (const auto& [rule, count] : report.counts) {
      if (!GetParam().follow_ons.contains(rule)) fired.insert(rule);
    }
  }
  EXPECT_EQ(fired, GetParam().rules);
  EXPECT_GE(caught, kRuns - 1);
}

TEST_P(TickMistakes, ShrinksToAFewEvents) {
  for (std::uint64_t seed = 1; seed <= 2; ++seed) {
    const PlayedGame game = played(seed);
    for (const Finding& finding : game.verified().findings) {
      const Shrunk shrunk = shrink(*match_of(game.scene), finding);
      EXPECT_LE(shrunk.events, 12U) << finding.message;
      EXPECT_THAT(findings_of(Scene::from_trace(shrunk.trace)),
                  testing::Contains(testing::Field(&Finding::message, finding.message)));
    }
  }
}

TEST_P(TickMistakes, IsFoundAlikeHoweverTheSourcesInterleave) {
  const auto ids_of = [](const std::vector<Finding>& findings) {
    std::multiset<std::string> ids;
    for (const Finding& finding : findings) ids.insert(finding.id() + finding.message + finding.state);
    return ids;
  };
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const PlayedGame game = played(seed);
    std::vector<Finding> found;
    MatchVerifier verifier("default", {}, [&](Finding finding) { found.push_back(std::move(finding)); });
    std::vector<std::pair<Name, std::span<const Event>>> left;
    left.reserve(game.scene.sources.size());
    for (const auto& [name, events] : game.scene.sources)
      left.emplace_back(game.scene.names->intern(name), events);
    for (std::mt19937 random(seed); !left.empty();
         std::erase_if(left, [](auto& each) { return each.second.empty(); })) {
      auto& [name, events] = left[random() % left.size()];
      for (auto count = random() % 200; count != 0 && !events.empty(); --count, events = events.subspan(1))
        verifier.feed(name, events.front());
    }
    verifier.finish();
    EXPECT_EQ(ids_of(found), ids_of(game.verified().findings)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace hindsight::replay

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <random>
#include <set>

#include "base/error/error.hpp"
#include "replay/explain/timeline_list.hpp"
#include "replay/match/source_choice.hpp"
#include "replay/print/state_output.hpp"
#include "replay/state/state_lookup.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/replay/support/simulated.hpp"

namespace hindsight::replay {
namespace {

using testing::HasSubstr;

SourceState state_after(const Scene& scene, const Point& point, std::size_t source = 0) {
  return StateLookup(*match_of(scene), source).state_at(point);
}

double mana_after(const std::string& script) {
  return state_after(Scene::of("server:\n attribute_changed attribute=mana base=100 max=150\n" + script), {})
      .actors.at(0)
      .attributes.at(0)
      .current;
}

std::string effect(int handle, const std::string& op, const std::string& value,
                   const std::string& more = "") {
  return fmt::format(
             R"(effect_applied handle={} effect=e origin=authority {} modifiers=[{{"attribute":"mana","op":"{}","value":{}}}])",
             handle, more, op, value) +
         "\n";
}

TEST(State, ItHasThePublishedForm) {
  EXPECT_EQ(
      state_json(state_after(sample("legal-confirmed"), {.seq = 6})),
      R"({"source":"alice","seq":6,"frame":1,"time":0,"partial":false,"pending_keys":[1],"actors":{"hero":{)"
      R"("attributes":{"mana":{"base":100,"current":90}},"tags":[],)"
      R"("effects":[{"handle":1,"effect":"dash_cost","origin":"predicted","key":1}],)"
      R"("abilities":[{"ability":"dash","key":1}]}}})"
      "\n");
}

TEST(State, AFrameOrATimeMeansItsLastEvent) {
  const Scene scene = sample("legal-confirmed");
  EXPECT_EQ(state_after(scene, {.frame = 7}).seq, 9U);
  EXPECT_EQ(state_after(scene, {.time = 0.15}).seq, 9U);
  EXPECT_EQ(state_after(scene, {.time = -1}).seq, 0U);
}

TEST(State, InstantEffectsChangeTheBaseOneAfterAnotherWithinItsLimits) {
  EXPECT_EQ(mana_after(effect(1, "multiply", "2", "instant=true") + effect(2, "add", "-10", "instant=true")),
            140);
  EXPECT_EQ(mana_after(effect(1, "divide", "0", "instant=true")), 100);
}

TEST(State, APeriodicEffectAddsNoModifiers) { EXPECT_EQ(mana_after(effect(1, "add", "5", "period=1")), 100); }

TEST(State, DivisorsThatSumToZeroCountAsOne) {
  EXPECT_EQ(mana_after(effect(1, "divide", "0.3") + effect(2, "divide", "0.7")), 100);
}

TEST(State, AHugeModifierLeavesNoTraceBehind) {
  EXPECT_EQ(
      mana_after(effect(1, "add", "5") + effect(2, "add", "1e30") + "effect_removed handle=2 cause=expired"),
      105);
}

TEST(State, ADifferenceIgnoresWhatDiffersBetweenSidesThatAgree) {
  const Scene scene = Scene::of(R"(alice:
    attribute_changed attribute=mana base=100
    effect_applied handle=7 effect=shield origin=replicated
    server:
    attribute_changed attribute=mana base=90
    effect_applied handle=1 effect=shield origin=authority
    tags_changed added=["stunned"])");
  EXPECT_EQ(difference_text(state_after(scene, {}), state_after(scene, {}, 1)),
            R"(alice after #3 (frame 0, 0.000 s) against server after #4 (frame 0, 0.000 s)
  actor  field         alice #3  server #4
  hero   mana.base     100       90
  hero   mana.current  100       90
  hero   tag stunned   -         set
)");
}

TEST(StateLookup, LookUpsThroughSnapshotsEqualAFullReplay) {
  for (const char* bug : {"", "predict-after-catch-up", "unbound-child", "cumulative-acks"}) {
    Scene scene = simulated({.seconds = 8, .network = game::kHostileNetwork, .bug = bug});
    scene.sources.at("bob").erase(scene.sources.at("bob").begin() + 200);
    const auto match = match_of(scene);
    std::mt19937 random(1);
    for (std::size_t source = 0; source < match->sources().size(); ++source) {
      StateLookup states(*match, source, {.interval = 25});
      const Seq last = states.state_at({}).seq;
      for (int round = 0; round < 60; ++round) {
        const Point point{.seq = 1 + random() % last};
        const std::uint64_t before = states.replayed();
        ASSERT_EQ(state_text(states.state_at(point)), state_text(state_after(scene, point, source)));
        EXPECT_LT(states.replayed() - before, 100U);
      }
    }
  }
}

class SnapshotFile : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(directory); }

  // Looks up the end with a new StateLookup, as a new run would, and returns how much it had to replay.
  std::uint64_t look_up() const {
    const auto match = match_of(scene);
    StateLookup states(*match, 0, {.interval = 100, .file = file});
    EXPECT_EQ(state_text(states.state_at({})), state_text(state_after(scene, {})));
    return states.replayed();
  }

  Scene scene = simulated({});
  std::filesystem::path directory = testing::TempDir() + "snapshots-" + std::to_string(getpid());
  std::filesystem::path file = directory / "alice";
};

TEST_F(SnapshotFile, ALaterRunStartsFromIt) {
  EXPECT_EQ(look_up(), scene.sources.at("alice").size());
  EXPECT_LT(look_up(), 100U);
}

TEST_F(SnapshotFile, DamageCostsOnlyTimeAndIsMended) {
  look_up();
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    const auto place = static_cast<std::streamoff>(random() % std::filesystem::file_size(file));
    if (round % 2 == 0) {
      std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(place)
          << std::string(600, '\x7f');
    } else {
      std::filesystem::resize_file(file, place);
    }
    look_up();
    EXPECT_LT(look_up(), 100U);
  }
}

TEST_F(SnapshotFile, APlaceThatCannotBeWrittenIsDoneWithout) {
  look_up();
  file /= "below-a-file";
  EXPECT_EQ(look_up(), scene.sources.at("alice").size());
}

TEST_F(SnapshotFile, TheStaleGoAndThenTheLeastRecentlyUsed) {
  std::filesystem::create_directories(directory);
  for (const auto& [name, days] : std::map<std::string, int>{{"new.snapshots1", 1},
                                                             {"older.snapshots1", 2},
                                                             {"stale.snapshots0", 31},
                                                             {"open.snapshots1", 40},
                                                             {"notes.txt", 40}}) {
    std::ofstream(directory / name) << std::string(100, 'x');
    std::filesystem::last_write_time(directory / name,
                                     std::filesystem::file_time_type::clock::now() - std::chrono::days(days));
  }
  const auto left = [&] {
    std::set<std::string> names;
    for (const auto& each : std::filesystem::directory_iterator(directory)) names.insert(each.path().stem());
    return names;
  };
  const SnapshotStore store(directory / "open.snapshots1", {});
  EXPECT_THAT(left(), testing::ElementsAre("new", "notes", "older", "open"));
  prune_snapshot_files(directory / "new.snapshots1", {.bytes = 150});
  EXPECT_THAT(left(), testing::ElementsAre("new", "notes", "open"));
}

TEST(SourceChoice, ANameMayLeaveOutItsSuffixIfThatIsUnambiguous) {
  const Scenes matches(
      {{"a", Scene::of("alice~1:\n bob~1:\n bob~2:\n server:")}, {"b", Scene::of("server:")}});
  EXPECT_EQ(choose_source(matches, "alice").source, 0U);
  EXPECT_EQ(choose_source(matches, "bob~2").source, 2U);
  const auto fails_with = [](const char* text) { return testing::ThrowsMessage<Error>(HasSubstr(text)); };
  EXPECT_THAT([&] { choose_source(matches, "bob"); }, fails_with("bob~1, bob~2"));
  EXPECT_THAT([&] { choose_source(matches, "server"); }, fails_with("--match: a, b"));
  EXPECT_THAT([&] { choose_source(matches, "al"); }, fails_with("the sources are alice~1, "));
}

TEST(State, AnAbsenceIsNeitherAnEffectNorAnActionButKeepsItsKeyPending) {
  const SourceState state = state_after(Scene::of(R"(alice:
    effect_applied handle=1 effect=slow origin=replicated tags=["slowed"]
    effect_removed handle=1 cause=predicted key=3)"),
                                        {});
  EXPECT_THAT(state_json(state), HasSubstr(R"("pending_keys":[3])"));
  EXPECT_THAT(state_json(state), testing::Not(HasSubstr("slow")));
}

TEST(StateLookup, SnapshotsKeepAbsences) {
  constexpr std::array kShapes = {"effect_applied handle={0} effect=e origin=replicated {2}",
                                  "effect_applied handle={0} effect=e origin=predicted key={1} {2}",
                                  "effect_removed handle={0} cause=predicted key={1}",
                                  "effect_removed handle={0} cause=predicted key={1}",
                                  "effect_removed handle={0} cause=replicated",
                                  "key_caught_up key={1}"};
  std::mt19937 random(1);
  std::string script = "alice:\n runtime_started\n";
  for (int line = 0; line < 400; ++line) {
    const char* shape = line % 150 == 149 ? "actor_destroyed" : kShapes.at(random() % kShapes.size());
    const auto handle = 1 + random() % 4;
    script +=
        fmt::format(fmt::runtime(shape), handle, 1 + line / 12 + random() % 2, mana("override", line)) + "\n";
  }
  const Scene scene = Scene::of(script);
  const auto match = match_of(scene);
  StateLookup states(*match, 0, {.interval = 7});
  for (Seq seq = states.state_at({}).seq; seq != 0; --seq)
    ASSERT_EQ(state_json(states.state_at({.seq = seq})), state_json(state_after(scene, {.seq = seq})));
}

TEST(TimelineState, ItIsTheSameFromASnapshotAndStepsBackInAReplay) {
  const Scene scene = sample("legal-knocked-back");
  const auto match = match_of(scene);
  StateLookup states(*match, 0, {.interval = 2});
  for (Seq seq = states.state_at({}).seq; seq != 0; --seq)
    ASSERT_EQ(state_json(states.state_at({.seq = seq})),
              state_json(StateLookup(*match, 0).state_at({.seq = seq})));
  EXPECT_THAT(
      state_json(states.state_at({.seq = 7})),
      testing::HasSubstr(
          R"("timelines":[{"timeline":"alice","tick":2,"result":{"x":2,"stamina":5},"confirmed":1}])"));
}

TEST(TimelineState, AnAcknowledgementJoinsItsStepsEvenIfAnotherCameBeforeThem) {
  const Scene scene = Scene::of(R"(server:
    tick_confirmed timeline=hero tick=0
    tick_simulated timeline=hero client=bob tick=7 input=0 before=0 after=1
    tick_simulated timeline=hero client=alice tick=1 input=0 before=0 after=1
    tick_simulated timeline=world tick=4 input=0 before=0 after=1
    tick_confirmed timeline=hero tick=1
    tick_confirmed timeline=world client=alice tick=4
  )");
  const auto match = match_of(scene);
  const auto expected = testing::UnorderedElementsAre("hero/ 0", "hero/alice 1", "hero/bob -", "world/ 4");
  const auto text = [](std::string_view name, std::string_view client, std::optional<std::uint64_t> tick) {
    return fmt::format("{}/{} {}", name, client, tick ? std::to_string(*tick) : "-");
  };

  std::set<std::string> listed;
  for (const TimelineEntry& entry : list_timelines(*match))
    listed.insert(
        text(entry.progress.timeline.text(), entry.progress.client.text(), entry.progress.confirmed));
  EXPECT_THAT(listed, expected);

  StateLookup states(*match, 0, {.interval = 1});
  const SourceState last = states.state_at({});
  std::set<std::string> shown;
  for (const TimelineState& line : last.timelines) shown.insert(text(line.name, line.client, line.confirmed));
  EXPECT_THAT(shown, expected);
  // Each of these starts from a snapshot.
  for (Seq seq = last.seq - 1; seq != 0; --seq) {
    EXPECT_EQ(state_json(states.state_at({.seq = seq})),
              state_json(StateLookup(*match, 0).state_at({.seq = seq})));
  }
}

TEST(TimelineState, AClientsIsComparedWithItsServersFieldByField) {
  const Scene scene = sample("legal-knocked-back");
  const auto match = match_of(scene);
  const auto found =
      differences(StateLookup(*match, 0).state_at({.seq = 2}), StateLookup(*match, 1).state_at({.seq = 2}));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].field, "timeline alice result.x");
  EXPECT_EQ(found[0].right, "-1");
}

}  // namespace
}  // namespace hindsight::replay

#include "replay/explain/tick_story.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error/error.hpp"
#include "replay/explain/clock_alignment.hpp"
#include "replay/print/tick_story_output.hpp"
#include "tests/replay/support/scene_match.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<TickStory> tick_stories(const Scene& scene, const TickQuery& query) {
  const auto match = match_of(scene);
  return tell_tick_stories(*match, list_timelines(*match), query);
}

std::vector<std::string> cast_of(const TickStory& story) {
  std::vector<std::string> cast;
  cast.reserve(story.events.size());
  for (const TickEvent& each : story.events)
    cast.push_back(fmt::format("{} {}", each.event.source, each.event.seq));
  return cast;
}

std::string step_line(std::string_view timeline, std::uint64_t tick, std::string_view more = "") {
  return fmt::format("tick_simulated timeline={} tick={} input=0 before=0 after=0 {}\n", timeline, tick,
                     more);
}

TEST(TickStory, ItHasEveryRunAndCueAndTheConfirmationInOrderOfAlignedTime) {
  const auto stories = tick_stories(sample("legal-knocked-back"), {2});
  ASSERT_EQ(stories.size(), 1U);
  EXPECT_THAT(cast_of(stories[0]), ElementsAre("alice 3", "alice 4", "server 3", "alice 7", "alice 9"));
  const std::string text = tick_stories_text(stories, false);
  EXPECT_THAT(text, HasSubstr("simulated 3 times"));
  EXPECT_THAT(text, HasSubstr("before  x 1 -> -1\n"));
  EXPECT_THAT(text, HasSubstr("simulated it again, in a rollback of 2 ticks; against server #3"));
  EXPECT_THAT(tick_stories_json(stories),
              HasSubstr(R"("against":{"source":"alice","seq":3,"differs":{"before":["x"],"after":["x"]}})"));
}

TEST(TickStory, AConfirmedStateIsHeldAgainstItsOwnSourcesResult) {
  EXPECT_THAT(tick_stories_text(tick_stories(sample("legal-knocked-back"), {1}), false),
              testing::ContainsRegex("against alice #2:\n +state   x 1 -> -1\n"));
}

TEST(TickStory, ALaterTicksConfirmationMakesItFinalAndGivesItNoState) {
  const auto stories =
      tick_stories(Scene::of("alice:\n" + step_line("t", 1) + step_line("t", 2) + step_line("t", 3) +
                             "tick_confirmed timeline=t tick=2 state=0\n"
                             "tick_confirmed timeline=t tick=3 state=0"),
                   {1});
  EXPECT_THAT(cast_of(stories.at(0)), ElementsAre("alice 2", "alice 5"));
  EXPECT_EQ(stories[0].events[1].after, "");
}

TEST(TickStory, ClientsThatGiveTheirOwnTimelinesOneNameAreToldApart) {
  const Scene scene =
      Scene::of("alice:\n" + step_line("me", 1) + "bob:\n" + step_line("me", 1) + "server:\n" +
                step_line("me", 1, "client=bob") + step_line("me", 1, "client=alice"));
  const auto stories = tick_stories(scene, {1});
  ASSERT_EQ(stories.size(), 2U);
  EXPECT_THAT(cast_of(stories[0]), testing::UnorderedElementsAre("alice 2", "server 3"));
  EXPECT_THAT(cast_of(stories[1]), testing::UnorderedElementsAre("bob 2", "server 2"));
  EXPECT_THAT(tick_stories(scene, {.tick = 1, .source = 1}),
              ElementsAre(testing::Field(&TickStory::client, "bob")));
}

TEST(TickStory, ItHasTheFindingsAboutItsTickAlone) {
  const Scene scene =
      Scene::of("alice:\n" + step_line("t", 1) + step_line("t", 2) +
                "tick_simulated timeline=t tick=2 input=0 before=0 after=1\n" + step_line("other", 2));
  const auto stories = tick_stories(scene, {2});
  ASSERT_EQ(stories.size(), 2U);
  ASSERT_EQ(stories[0].findings.size(), 1U);
  EXPECT_EQ(stories[0].findings[0].rule->name, "nondeterminism");
  EXPECT_TRUE(stories[1].findings.empty());
  EXPECT_TRUE(tick_stories(scene, {1, "t"}).at(0).findings.empty());
}

TEST(TickStory, ASkippedTickHasItsFindingThoughNobodySimulatedIt) {
  const Scene scene =
      Scene::of("server:\n" + step_line("t", 1, "client=alice") + step_line("t", 3, "client=alice"));
  const std::string text = tick_stories_text(tick_stories(scene, {2}), false);
  EXPECT_THAT(text, HasSubstr("never simulated"));
  EXPECT_THAT(text, HasSubstr("error[tick-skipped]"));
}

TEST(TickStory, WhatIsTooMuchToReadIsCountedOrRefused) {
  std::string repeated = "alice:\n";
  std::string scattered = "alice:\n";
  for (int each = 0; each < 130; ++each) {
    repeated += step_line("t", 1);
    scattered += step_line(fmt::format("t{}", each), 1);
  }
  EXPECT_EQ(tick_stories(Scene::of(repeated), {1}).at(0).left_out, 30U);
  EXPECT_THAT([&] { tick_stories(Scene::of(scattered), {1}); },
              testing::ThrowsMessage<Error>(HasSubstr("130 timelines have tick 1")));
  EXPECT_EQ(tick_stories(Scene::of(scattered), {1, "t7"}).size(), 1U);
}

TEST(TickStory, UsersTextIsSafeForATerminal) {
  const Scene scene =
      Scene::from_trace(R"({"source":"a\u001b","type":"tick_simulated","timeline":"t\u001b","tick":1,)"
                        R"("input":"\u202e","before":{"\u001b":1},"after":2})"
                        "\n"
                        R"({"source":"a\u001b","type":"tick_simulated","timeline":"t\u001b","tick":1,)"
                        R"("input":0,"before":{"\u001b":2},"after":2})");
  const auto match = match_of(scene);
  const std::string text =
      tick_stories_text(tick_stories(scene, {1}), false) + timelines_text(*match, list_timelines(*match));
  EXPECT_EQ(text.find_first_of("\x1b\xe2"), std::string::npos) << text;
}

TEST(TickClocks, AClientThatJoinsALongMatchLateIsAlignedByItsSample) {
  std::string server = "server:\n";
  std::string alice = "alice: time=0\n";
  for (std::uint64_t tick = 0; tick < 5000; ++tick) {
    server += step_line("t", tick, fmt::format("client=alice time={}", tick + 2));
    if (tick < 4000) continue;
    alice += step_line("t", tick, fmt::format("time={}", tick - 4000));
    alice += fmt::format("tick_confirmed timeline=t tick={}\n", tick - 4);
  }
  const Scene scene = Scene::of(alice + server);
  const auto match = match_of(scene);
  const std::vector<SourceClock> clocks = align_clocks(*match, find_exchanges(*match));
  EXPECT_EQ(clocks[0].offset - clocks[1].offset, 4000);
  EXPECT_EQ(clocks[0].uncertainty.value_or(0) + clocks[1].uncertainty.value_or(0), 2);
}

TEST(TickClocks, PeersWithNoTimesAreAlignedByTheirFrames) {
  std::string script;
  for (const auto& [peer, first_frame] : {std::pair("p0", 0), std::pair("p1", 600)}) {
    script += fmt::format("{}:\n", peer);
    for (std::uint64_t tick = 0; tick < 20; ++tick) {
      script += step_line("world", tick, fmt::format("frame={}", tick + first_frame));
      if (tick >= 3) script += fmt::format("tick_confirmed timeline=world tick={}\n", tick - 3);
    }
  }
  const Scene scene = Scene::of(script);
  const auto match = match_of(scene);
  const std::vector<SourceClock> clocks = align_clocks(*match, find_exchanges(*match));
  EXPECT_NEAR(clocks[0].time_of(Instant{.frame = 5}), clocks[1].time_of(Instant{.frame = 605}), 1e-9);
  EXPECT_NEAR(clocks[0].time_of(Instant{.frame = 65}) - clocks[0].time_of(Instant{.frame = 5}), 1, 1e-9);
}

}  // namespace
}  // namespace hindsight::replay

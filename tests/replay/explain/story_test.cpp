#include <gmock/gmock.h>

#include "replay/explain/clock_alignment.hpp"
#include "replay/print/info_output.hpp"
#include "replay/print/story_output.hpp"
#include "replay/state/state_lookup.hpp"
#include "replay/summary/statistics.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/replay/support/simulated.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

KeyStory story_of(const Scene& scene, std::size_t source, const KeyQuery& query) {
  const auto match = match_of(scene);
  const KeyList list = list_keys(*match, source, query.point);
  const std::vector<std::size_t> places = choose_keys(list, query);
  EXPECT_EQ(places.size(), 1U);
  return tell_story(*match, list, places.at(0));
}

TEST(Story, ItInterleavesBothSidesAndSaysWhatCameOfEachPrediction) {
  const Scene scene = sample("legal-rejected");
  const KeyStory story = story_of(scene, 0, {.key = 1});
  std::string sides;
  for (const StoryStep& step : story.steps) sides += step.on_client ? 'c' : 's';
  EXPECT_EQ(sides, "ccccccsssccccc");
  EXPECT_EQ(story.key.outcome, KeyOutcome::rejected);
  ASSERT_EQ(story.predictions.size(), 2U);
  EXPECT_EQ(story.predictions[0].ended->change, "mana 90 -> 100");
  EXPECT_EQ(story.predictions[0].applied_by_server, false);
  EXPECT_THAT(story_text(story, false), HasSubstr("| #3 refused dash under key 1 (cooldown)"));
  EXPECT_EQ(story_json(story_of(scene, 1, {.ability = "dash"})), story_json(story));
}

TEST(Story, ItShowsTheChainTheAncestorsRejectionAndTheFindings) {
  const Scene scene = sample("missing-cascade");
  const std::string text = story_text(story_of(scene, 0, {.ability = "slam"}), false);
  EXPECT_THAT(text, HasSubstr("key 1    leap  rejected\n    key 2  slam  rejected  <- this one"));
  EXPECT_THAT(text, HasSubstr("#12 leap was rejected under key 1"));
  EXPECT_THAT(text, HasSubstr("error[missing-cascade]"));
}

TEST(Story, AnotherClientsKeyOfTheSameNumberIsLeftOut) {
  const Scene scene = sample("legal-two-clients-same-key");
  const std::string text = story_text(story_of(scene, 1, {.key = 1}), false);
  EXPECT_THAT(text, HasSubstr("refused dash"));
  EXPECT_THAT(text, Not(HasSubstr("accepted")));
}

TEST(Story, APointChoosesBetweenIssuesOfOneNumber) {
  const Scene scene = sample("legal-key-wraps");
  const KeyList list = list_keys(*match_of(scene), 0);
  EXPECT_THAT(choose_keys(list, {.key = 1}), ElementsAre(0, 4));
  EXPECT_THAT(key_choice_text(list, choose_keys(list, {.key = 1})), HasSubstr("2 keys fit"));
  EXPECT_EQ(story_of(scene, 0, {.key = 1, .point = {.seq = 20}}).steps.back().event.seq, 10U);
  EXPECT_EQ(story_of(scene, 0, {.key = 1, .point = {.time = 9}}).steps.front().event.seq, 38U);
  EXPECT_EQ(story_of(scene, 0, {.point = {.seq = 12}}).key.id.number(), 16000);
}

TEST(KeyList, AKeyKeepsItsOutcomeWhenItsNumberComesRoundAgain) {
  constexpr int kKeys = kLap + 3;
  Scene scene = Scene::of(R"(alice:
    window_opened key=1
    activation_requested key=1
    window_opened key=2 parent=1
    activation_rejected key=1
    window_opened key=3
    window_opened key=4
    activation_requested key=4)");
  std::vector<Event>& events = scene.sources.at("alice");
  for (int index = 5; index <= kKeys; ++index)
    events.push_back({.body = event::WindowOpened{.key = KeyId{{}, index}.number()}});
  renumber(events);

  const KeyList list = list_keys(*match_of(scene), 0);
  ASSERT_EQ(list.entries.size(), kKeys);
  const auto outcomes_of = [&](Key key) {
    std::vector<std::string_view> outcomes;
    for (const std::size_t place : choose_keys(list, {.key = key}))
      outcomes.push_back(to_string(list.entries[place].outcome));
    return outcomes;
  };
  EXPECT_THAT(outcomes_of(1), ElementsAre("rejected", "needed no answer"));
  EXPECT_THAT(outcomes_of(2), ElementsAre("rejected with its parent", "needed no answer"));
  EXPECT_THAT(outcomes_of(3), ElementsAre("needed no answer", "needed no answer"));
  EXPECT_THAT(outcomes_of(4), ElementsAre("pending"));
  EXPECT_EQ(list.entries[1].parent, 0U);
  EXPECT_EQ(list.entries[kLap + 1].parent, std::nullopt);
}

TEST(KeyList, AKeyKeepsItsOutcomeAcrossARestartOfTheCounterAndAGap) {
  Scene scene = Scene::of(R"(alice:
    window_opened key=1
    activation_requested key=1
    window_opened key=2 parent=1
    activation_rejected key=1
    window_opened key=3
    window_opened key=2
    window_opened key=4)");
  ++scene.sources.at("alice").back().seq;
  std::vector<KeyOutcome> outcomes;
  for (const KeyEntry& entry : list_keys(*match_of(scene), 0).entries) outcomes.push_back(entry.outcome);
  using enum KeyOutcome;
  EXPECT_THAT(outcomes, ElementsAre(rejected, cascaded, unused, unused, unused));
}

TEST(KeyList, WhereverAMatchIsCutOffAnUnansweredKeyIsPendingOnlyIfItWaits) {
  Scene scene = simulated({.seconds = 4, .network = game::kHostileNetwork});
  std::vector<Event>& events = scene.sources.at("alice");
  for (; events.size() > 7; events.resize(events.size() - 7)) {
    const auto match = match_of(scene);
    const std::vector<Key> waiting = StateLookup(*match, 0).state_at({}).pending_keys;
    for (const KeyEntry& entry : list_keys(*match, 0).entries) {
      if (entry.answered != 0) continue;
      ASSERT_EQ(entry.outcome == KeyOutcome::pending, std::ranges::count(waiting, entry.id.number()) == 1);
    }
  }
}

TEST(ClockAlignment, ItRecoversAShiftAndNoMessageArrivesBeforeItWasSent) {
  Scene scene = simulated({.network = game::kHostileNetwork});
  for (Event& event : scene.sources.at("alice")) event.time += 1000;
  const auto match = match_of(scene);
  const Exchanges exchanges = find_exchanges(*match);
  const std::vector<Message>& messages = exchanges.messages;
  const std::vector<SourceClock> clocks = align_clocks(*match, exchanges);
  EXPECT_NEAR(clocks[2].offset - clocks[0].offset, 1000, *clocks[0].uncertainty);
  EXPECT_LT(*clocks[0].uncertainty, 0.2);
  ASSERT_GT(messages.size(), 100U);
  for (const Message& message : messages) {
    EXPECT_LT(message.sent.time + clocks[message.sent.source].offset,
              message.received.time + clocks[message.received.source].offset);
  }
}

TEST(ClockAlignment, SourcesThatShareNothingBeginTogether) {
  const Scene scene = Scene::of("alice: time=7\n server: time=500");
  const std::vector<SourceClock> clocks = align_clocks(*match_of(scene), {});
  EXPECT_EQ(clocks[0].offset, -7);
  EXPECT_EQ(clocks[1].offset, -500);
  EXPECT_FALSE(clocks[0].uncertainty);
}

TEST(Statistics, AVerdictCountsOnceThoughBothSidesRecordIt) {
  const Statistics statistics = gather_statistics(Scenes({{"a", sample("legal-confirmed")},
                                                          {"b", sample("legal-rejected")},
                                                          {"c", sample("legal-caught-up-before-confirm")}}));
  EXPECT_THAT(
      info_json(statistics),
      HasSubstr(
          R"("dash":{"confirmed":2,"rejected":1,"rejection_rate":0.3333333333333333,"reasons":{"cooldown":1}}},)"
          R"("time_to_verdict_ms":{"count":3,"p50":100,"p90":200,"p99":200,"max":200},)"
          R"("time_to_catch_up_ms":{"count":3,"p50":200,)"));
  EXPECT_THAT(info_text(statistics), HasSubstr("33.3%  cooldown 1"));
}

TEST(Statistics, AnAnswerToAKeyFromBeforeTheRecordingHasNoLatency) {
  const Statistics statistics = gather_statistics(Scenes(sample("incomplete-joined-late")));
  EXPECT_EQ(statistics.to_verdict.count() + statistics.to_catch_up.count(), 0U);
  EXPECT_EQ(statistics.abilities.at("dash").confirmed, 1U);
}

TEST(Story, ItSaysWhenTheServerAppliedAnotherAmount) {
  const Scene scene = sample("wrong-amount");
  const KeyStory story = story_of(scene, 0, {.key = 1});
  EXPECT_THAT(story_text(story, false), HasSubstr("the server applied mana -50, not mana -10"));
  EXPECT_THAT(story_json(story), HasSubstr(R"("same_amount":false)"));
}

TEST(Story, AKeyThatCarriedDataShowsTheEndOfItsActivation) {
  const Scene scene = sample("cut-short");
  EXPECT_THAT(story_text(story_of(scene, 0, {.key = 18}), false),
              HasSubstr("| #9 ended sprint under key 17, as the other side asked"));
}

TEST(Story, ItShowsWhatMadeAKeyVoidOrCoveredIt) {
  const Scene gone = sample("legal-pawn-dies");
  const KeyStory voided = story_of(gone, 0, {.key = 1});
  EXPECT_EQ(voided.key.outcome, KeyOutcome::voided);
  EXPECT_THAT(story_text(voided, false), HasSubstr("went with its actor at #6"));
  const Scene cumulative = sample("legal-cumulative-ack");
  const KeyStory covered = story_of(cumulative, 0, {.key = 1});
  EXPECT_EQ(covered.key.outcome, KeyOutcome::caught_up);
  EXPECT_THAT(story_text(covered, false), HasSubstr("#11 key 3 caught up"));
}

TEST(Story, ANumberHasNoMoreDigitsThanItNeeds) {
  const Scene scene = Scene::of(
      "alice:\n attribute_changed attribute=mana base=71.333333333\n"
      "effect_applied handle=1 effect=e origin=predicted key=1" +
      mana("add", 0.1));
  EXPECT_THAT(story_text(story_of(scene, 0, {.key = 1}), false), HasSubstr("mana 71.3333 -> 71.4333 "));
}

TEST(Story, ItTellsOfARemovalAndOfTheReturnOfWhatWasRemoved) {
  const Scene scene = Scene::of(R"(alice:
    effect_applied handle=1 effect=shield origin=predicted key=1
    effect_applied handle=2 effect=slow origin=replicated
    effect_applied handle=3 effect=burn origin=replicated
    effect_removed handle=1 cause=predicted key=2
    effect_removed handle=2 cause=predicted key=2
    effect_removed handle=3 cause=predicted key=2
    key_swept key=2 outcome=rejected
    effect_removed handle=3 cause=predicted key=3
    effect_removed handle=2 cause=replicated
    effect_applied handle=1 effect=shield origin=predicted key=1
    key_caught_up key=1
    effect_removed handle=1 cause=rollback)");
  const KeyStory removing = story_of(scene, 0, {.key = 2});
  for (const char* words :
       {"#5 predicted the removal of shield under key 2", "#10 removed slow (replicated)",
        "#11 brought back shield", "removal of shield  brought back at #11",
        "removal of slow    made final at #10", "removal of burn    passed to another key at #9"})
    EXPECT_THAT(story_text(removing, false), HasSubstr(words));
  EXPECT_THAT(story_json(removing),
              HasSubstr(R"({"removal":"shield","seq":5,"ended":11,"rolled_back":true})"));
  EXPECT_THAT(story_json(story_of(scene, 0, {.key = 1})),
              HasSubstr(R"("predictions":[{"effect":"shield","seq":2,"ended":13,"rolled_back":true}])"));
}

TEST(Info, ASourceThatTheRuntimeWroteIsStrict) {
  const Statistics statistics = gather_statistics(Scenes(Scene::of("alice:\n runtime_started")));
  EXPECT_EQ(statistics.matches.at(0).sources.at(0).status.profile, Profile::strict);
}

}  // namespace
}  // namespace hindsight::replay

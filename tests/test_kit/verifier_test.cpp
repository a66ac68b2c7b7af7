#include <cmath>

#include "tests/test_kit/arena.hpp"

namespace hindsight::test_kit {
namespace {

using testing::HasSubstr;

// One confirmed dash, as a game with its own netcode would write it.
struct Dash {
  explicit Dash(Checks checks = {}, bool has_clock = true) : verifier(std::move(checks)) {
    if (has_clock) {
      alice.set_clock(1, 0.1);
      server.set_clock(1, 0.1);
    }
    alice.write(event::ActivationRequested{.actor = hero, .ability = dash, .key = 1});
    server.write(
        event::ActivationAccepted{.client = alice.intern("alice"), .actor = hero, .ability = dash, .key = 1});
    alice.write(event::ActivationConfirmed{.ability = dash, .key = 1});
    alice.write(event::KeyCaughtUp{.key = 1});
  }

  void warn() { alice.write(event::PredictionSkipped{.actor = hero, .what = dash}); }

  Verifier verifier;
  EventSink& server = verifier.add_source({.name = "server", .role = Role::server});
  EventSink& alice = verifier.add_source({.name = "alice"});
  Name hero = alice.intern("hero");
  Name dash = alice.intern("dash");
};

TEST(AVerifier, PassesALegalMatchAndCountsIt) {
  const Report report = Dash().verifier.finish();
  EXPECT_EQ(text_of(report), "clean: 8 events of 1 match; 1 activation confirmed and 0 rejected\n");
  EXPECT_TRUE(report);
}

TEST(AVerifier, FailsOnAnErrorUnlessItsRuleIsDisabledAndThenSaysSo) {
  const auto answer_twice = [](Checks checks) {
    Dash game(std::move(checks));
    game.alice.write(event::ActivationConfirmed{.ability = game.dash, .key = 1});
    return game.verifier.finish();
  };
  const Report failed = answer_twice({});
  ASSERT_EQ(failed.findings.size(), 1U);
  EXPECT_EQ(failed.findings[0].rule, "double-verdict");
  EXPECT_EQ(failed.findings[0].source, "alice");
  EXPECT_EQ(failed.findings[0].seq, 5U);
  EXPECT_FALSE(failed);

  const Report excused = answer_twice({.disabled = {"double-verdict"}});
  EXPECT_TRUE(excused);
  EXPECT_THAT(text_of(excused), HasSubstr("note: the rule double-verdict is disabled"));
}

TEST(AVerifier, CountsAWarningAndFailsOnItIfItIsListedAsASkippedPredictionIsByDefault) {
  const auto warn = [](Checks checks) {
    Dash game(std::move(checks));
    game.warn();
    return game.verifier.finish();
  };
  EXPECT_TRUE(warn({.fail_on = {"flicker"}}));
  EXPECT_THAT(warn({.fail_on = {}}).warnings, testing::ElementsAre(testing::Pair("prediction-skipped", 1)));
  EXPECT_FALSE(warn({.fail_on = {"warning"}}));
  EXPECT_THAT(warn({}).shrunk_trace, HasSubstr("prediction_skipped"));
}

TEST(AVerifier, FailsOnASkippedCheckUnlessItMayBeSkipped) {
  EXPECT_THAT(Dash({}, false).verifier.finish().problems, testing::Contains(HasSubstr("alice has no clock")));

  const auto observe_alone = [](Checks checks) {
    Dash game(std::move(checks));
    game.alice.write(event::StateObserved{.actor = game.hero, .sync = "round-1"});
    return game.verifier.finish();
  };
  EXPECT_THAT(observe_alone({}).problems, is_one_saying("not checked: divergence"));
  const Report excused = observe_alone({.may_skip = {"divergence"}});
  EXPECT_TRUE(excused);
  EXPECT_THAT(excused.notes, is_one_saying("not checked: divergence"));
}

TEST(AVerifier, FailsOnAnAbsentSideUnlessItIsOneSided) {
  const auto client_alone = [](bool one_sided) {
    Verifier verifier({.one_sided = one_sided});
    EventSink& alice = verifier.add_source({.name = "alice"});
    alice.set_clock(1, 0.1);
    alice.write(event::WindowOpened{.key = 1});
    return verifier.finish();
  };
  EXPECT_THAT(client_alone(false).problems, is_one_saying("there is no server"));
  EXPECT_TRUE(client_alone(true));
  EXPECT_THAT(client_alone(true).notes, is_one_saying("there is no server"));
}

TEST(AVerifier, FailsOnAnEmptyOrIncompleteRecording) {
  EXPECT_THAT(Verifier().finish().problems, is_one_saying("nothing was recorded"));

  Dash game;
  for (std::uint16_t key = 2; key < 5000; ++key)
    game.alice.write(event::WindowOpened{.key = key, .parent = static_cast<std::uint16_t>(key - 1)});
  EXPECT_THAT(game.verifier.finish().problems,
              testing::Contains(HasSubstr("incomplete: alice is past a limit")));
}

TEST(AVerifier, HoldsASourceToItsTraits) {
  Dash game;
  game.verifier.add_source({.name = "bob", .traits = {"cumulative_axe"}});
  EXPECT_THAT(game.verifier.finish().problems, is_one_saying("cumulative_axe"));
}

TEST(AVerifier, LeavesOutAnInvalidEventAndFails) {
  Dash game;
  game.alice.write(event::AttributeChanged{.actor = game.hero, .attribute = game.dash, .base = std::nan("")});
  game.server.write(event::SourceStopped{});
  EXPECT_THAT(game.verifier.finish().problems,
              testing::ElementsAre(
                  R"(on alice, attribute_changed after #4 was left out: field "base" is not a finite number)",
                  HasSubstr("on server, source_stopped after #2 was left out")));
}

TEST(AVerifier, RefusesChecksAndCallsThatMakeNoSense) {
  const auto make = [](const Checks& checks) { return [checks] { const Verifier verifier(checks); }; };
  const auto always = [](const ActorState&) { return true; };
  EXPECT_THAT(make({.fail_on = {"flickr"}}), throws("in Checks::fail_on, there is no rule named"));
  EXPECT_THAT(make({.may_skip = {"flickr"}}), throws("in Checks::may_skip"));
  EXPECT_THAT(make({.disabled = {"flickr"}}), throws("in Checks::disabled"));
  EXPECT_THAT(make({.timeout = 0}), throws("Checks::timeout is 0"));
  EXPECT_THAT(make({.invariants = {{.holds = always}}}), throws("invariant 1 has no name"));
  EXPECT_THAT(make({.invariants = {{.name = "a"}}}), throws("has no `holds`"));
  EXPECT_THAT(make({.invariants = {{"a", always}, {"a", always}}}), throws("two invariants are named"));

  Dash game;
  EXPECT_THAT([&] { game.verifier.add_source({.name = "alice"}); }, throws("already a source named"));
  EXPECT_THAT([&] { game.verifier.add_source({}); }, throws("a source needs a name"));
  EXPECT_TRUE(game.verifier.finish());
  EXPECT_THAT([&] { return game.verifier.finish(); }, throws("called twice"));
  game.warn();
  EXPECT_THAT(game.verifier.trace(), testing::Not(HasSubstr("prediction_skipped")));
}

}  // namespace
}  // namespace hindsight::test_kit

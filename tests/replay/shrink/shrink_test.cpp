#include "replay/shrink/shrink.hpp"

#include <gmock/gmock.h>

#include <set>

#include "base/error/error.hpp"
#include "replay/verify/match_verifier.hpp"
#include "services/game/bugs/bugs.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/replay/support/simulated.hpp"

namespace hindsight::replay {
namespace {

using testing::HasSubstr;

// Reads the shrunk trace back as a user would, and compares its findings with the whole match's.
void expect_faithful(const Scene& whole, const Shrunk& shrunk) {
  std::set<std::string> known;
  for (const Finding& finding : findings_of(whole)) known.insert(finding.source + finding.message);
  bool shown = false;
  for (const Finding& finding : findings_of(Scene::from_trace(shrunk.trace))) {
    shown |= finding.source == shrunk.finding.source && finding.message == shrunk.finding.message;
    EXPECT_TRUE(finding.severity == Severity::warning || known.contains(finding.source + finding.message))
        << finding.message;
  }
  EXPECT_TRUE(shown) << shrunk.trace;
}

TEST(Shrink, EveryPlantedBugComesDownToFortyEvents) {
  for (const game::Bug& bug : game::all_bugs()) {
    SCOPED_TRACE(bug.name);
    const Scene whole = simulated({.seconds = 40, .bug = std::string(bug.name)});
    const Shrunk shrunk = shrink(Scenes(whole), {.rule = &rule_named(bug.rule)});
    EXPECT_GT(shrunk.original_events, 5000U);
    EXPECT_LE(shrunk.events, 40U) << shrunk.trace;
    expect_faithful(whole, shrunk);
  }
}

TEST(Shrink, EveryRulesExampleStillFires) {
  for (const RuleInfo* rule : all_rules()) {
    SCOPED_TRACE(rule->name);
    const Scene whole = Scene::from_trace(rule->example);
    expect_faithful(whole, shrink(Scenes(whole), {.rule = rule}));
  }
}

TEST(Shrink, ItKeepsTheKeysStoryOnBothSidesAndTheStateThatIsWrong) {
  const Scene whole = Scene::of(R"(alice:
    attribute_changed attribute=health base=5
    attribute_changed attribute=mana base=100
    activation_requested key=1
    effect_applied handle=1 effect=cost origin=predicted key=1
    activation_requested key=2
    effect_applied handle=2 effect=cost origin=predicted key=2 modifiers=[{"attribute":"mana","op":"add","value":-10}]
    activation_rejected key=1
    effect_removed handle=1 cause=rollback
    activation_rejected key=2
    key_caught_up key=2
    source_stopped
    bob:
    source_stopped
    server:
    activation_refused key=1
    activation_refused key=2
    source_stopped)");
  const Scene expected = Scene::of(R"(alice:
    attribute_changed attribute=mana base=100
    activation_requested key=2
    effect_applied handle=2 effect=cost origin=predicted key=2 modifiers=[{"attribute":"mana","op":"add","value":-10}]
    activation_rejected key=2
    key_caught_up key=2
    source_stopped
    server:
    activation_refused key=2
    source_stopped)");
  EXPECT_EQ(shrink(Scenes(whole), {.rule = &rule_named("missing-rollback")}).trace, expected.trace());
}

TEST(Shrink, AForcedProfileIsWrittenIntoTheTrace) {
  const RuleInfo& rule = rule_named("orphaned-child");
  for (const bool has_start : {true, false}) {
    Scene whole = Scene::from_trace(rule.example);
    std::vector<Event>& events = whole.sources.at("alice");
    if (!has_start) events.erase(events.begin());
    renumber(events);
    ASSERT_THAT(errors_in(whole), testing::IsEmpty());
    const Shrunk shrunk = shrink(Scenes(whole), {.rule = &rule}, {.profile = Profile::strict});
    const Scene read_back = Scene::from_trace(shrunk.trace);
    EXPECT_THAT(errors_in(read_back), testing::ElementsAre("orphaned-child 2 (error)")) << shrunk.trace;
    EXPECT_EQ(std::get<event::SourceStarted>(read_back.sources.at("alice").front().body).partial, !has_start);
  }
}

TEST(Shrink, AGapStaysAGap) {
  const Scene whole = Scene::of(R"(alice:
    note text=before
    activation_confirmed key=1 seq=50
    activation_confirmed key=1)");
  const Shrunk shrunk = shrink(Scenes(whole), {.rule = &rule_named("double-verdict")});
  EXPECT_THAT(fired(Scene::from_trace(shrunk.trace)),
              testing::ElementsAre("sequence-gap", "double-verdict 1"));
}

TEST(Shrink, ARuleThatDoesNotFireIsRefusedWithThoseThatDo) {
  const Scenes matches(sample("missing-rollback"));
  EXPECT_THAT([&] { shrink(matches, {.rule = &rule_named("stale-key")}); },
              testing::ThrowsMessage<Error>(HasSubstr("these do: missing-rollback")));
  EXPECT_THAT(([&] { shrink(matches, {.rule = &rule_named("missing-rollback"), .key = 2}); }),
              testing::ThrowsMessage<Error>(HasSubstr("not for that source and key")));
}

TEST(Shrink, ItKeepsTheRuntimesStartAndTheEffectThatIsStillRemoved) {
  const Scene whole = Scene::of(R"(alice:
    runtime_started
    effect_applied handle=1 effect=slow origin=replicated
    effect_applied handle=2 effect=burn origin=replicated
    effect_removed handle=2 cause=predicted key=1
    effect_removed handle=1 cause=predicted key=2
    key_swept key=1 outcome=rejected
    effect_applied handle=2 effect=burn origin=replicated
    key_swept key=2 outcome=rejected
    source_stopped)");
  const Shrunk shrunk = shrink(Scenes(whole), {.rule = &rule_named("missing-rollback")});
  expect_faithful(whole, shrunk);
  EXPECT_THAT(shrunk.trace, HasSubstr("runtime_started"));
  EXPECT_THAT(shrunk.trace, testing::Not(HasSubstr("burn")));
}

}  // namespace
}  // namespace hindsight::replay

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "replay/verify/verify.hpp"
#include "services/game/bugs/bugs.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/replay/support/simulated.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;

std::vector<std::string> bugs_in(std::string_view script) {
  std::vector<std::string> names;
  for (const Finding& finding : findings_of(Scene::of(script))) names.push_back(finding.bug_name());
  return names;
}

Finding only_finding(const std::string& script) {
  const std::vector<Finding> findings = findings_of(Scene::of(script));
  EXPECT_EQ(findings.size(), 1U) << script;
  return findings.at(0);
}

// Users' baselines hold these. A line of the file may be added, and never changed.
TEST(Fingerprints, ThoseOfEveryRulesExampleNeverChange) {
  std::set<std::string> found;
  for (const RuleInfo* rule : all_rules()) {
    for (const Finding& finding : findings_of(Scene::from_trace(rule->example)))
      found.insert(fmt::format("{} {}\n", finding.bug_name(), to_string(finding.fingerprint())));
  }
  std::string text;
  for (const std::string& line : found) text += line;
  EXPECT_EQ(text, contents_of("tests/data/fingerprints.txt"));
}

TEST(Fingerprints, AreMadeAsTheManualSays) {
  // FNV-1a of "missing-rollback effect=9:dash_cost", from another implementation.
  const Finding finding = findings_of(Scene::from_trace(rule_named("missing-rollback").example)).at(0);
  EXPECT_EQ(to_string(finding.fingerprint()), "e604057979ae68b7");
  const std::string manual = contents_of("docs/triage.md");
  EXPECT_THAT(manual, testing::HasSubstr(to_string(finding.fingerprint())));
  for (const RuleInfo* rule : all_rules())
    EXPECT_THAT(manual, testing::HasSubstr(fmt::format("`{}`", rule->name)));
}

TEST(Fingerprints, IgnorePlayerActorKeyBuildAndLineButNotTheEffect) {
  const auto stuck = [](std::string_view player, int number, std::string_view effect) {
    return only_finding(fmt::format(R"({0}: labels={{"build":"b{1}"}}
      activation_requested key={1} actor=hero_{1}
      effect_applied handle={1} actor=hero_{1} effect={2} origin=predicted key={1} site=dash.cpp:{1}
      activation_rejected key={1} ability=dash frame={1}
      source_stopped)",
                                    player, number, effect));
  };
  EXPECT_EQ(stuck("alice", 1, "cost").fingerprint(), stuck("bob~3f", 72, "cost").fingerprint());
  EXPECT_NE(stuck("alice", 1, "cost").fingerprint(), stuck("alice", 1, "haste").fingerprint());
}

TEST(Fingerprints, NamesCannotRunTogether) {
  const auto of = [](std::vector<Detail> details) {
    return Finding{.rule = &rule_named("stale-data"), .details = std::move(details)}.fingerprint();
  };
  EXPECT_NE(of({{"ability", "a", true}, {"slot", "b", true}}), of({{"ability", "a slot=1:b", true}}));
  EXPECT_EQ(of({{"ability", "a", true}, {"slot", "b", false}}), of({{"ability", "a", true}}));
}

TEST(Fingerprints, EachVariantOfARuleHasItsOwn) {
  EXPECT_THAT(bugs_in(R"(alice:
    activation_requested key=1
    activation_confirmed key=1
    activation_confirmed key=1
    activation_requested key=2
    activation_confirmed key=2
    activation_rejected key=2 ability=dash
    activation_confirmed key=900
    effect_applied handle=1 effect=slow origin=replicated key=901
    effect_removed handle=1 cause=rollback
    effect_removed handle=7 cause=rollback
    effect_applied handle=2 effect=stun origin=replicated
    effect_removed handle=2 cause=predicted)"),
              ElementsAre("double-verdict variant=repeated", "double-verdict ability=dash",
                          "unknown-key variant=verdict", "unknown-key variant=state",
                          "double-rollback effect=slow variant=not_predicted", "double-rollback",
                          "unpredictable-effect effect=stun variant=removal"));
}

TEST(Fingerprints, AKeyThatWaitsBlamesItsAbilityItsEffectOrTheLink) {
  EXPECT_THAT(bugs_in(R"(alice:
    activation_requested key=1
    activation_requested key=2 actor=ogre
    effect_applied handle=1 effect=cost origin=predicted key=2
    activation_confirmed key=2
    effect_applied handle=2 effect=haste origin=predicted key=3
    key_swept key=1 outcome=dropped
    key_swept key=2 outcome=dropped
    key_swept key=3 outcome=dropped)"),
              ElementsAre("unresolved-key ability=dash", "unresolved-key variant=unacknowledged",
                          "unresolved-key effect=haste"));
}

// Accepting what Unreal does to everyone must not accept a game's own forgotten undo.
TEST(Fingerprints, AnExcusedLateRejectionIsNotTheErrorOfTheSameAction) {
  EXPECT_THAT(
      bugs_in(R"(alice:
    activation_requested key=1
    action_predicted handle=1 action=roll key=1 undo_on=reject
    key_caught_up key=1
    activation_rejected key=1 ability=dash frame=1
    activation_requested key=2 frame=2
    action_predicted handle=2 action=roll key=2 undo_on=reject
    activation_rejected key=2 ability=dash
    source_stopped)"),
      ElementsAre("missing-rollback action=roll variant=after_catch_up", "missing-rollback action=roll"));
}

TEST(Fingerprints, ADivergenceIsKnownByItsFirstNameInWhateverOrderTheyAreListed) {
  EXPECT_THAT(bugs_in(R"(alice:
    state_observed sync=a attributes={"speed":1,"armor":1,"mana":1}
    state_observed sync=b attributes={"mana":1,"speed":2}
    state_observed sync=c tags=[]
    server:
    state_observed sync=a attributes={"speed":2,"armor":1,"mana":2}
    state_observed sync=b attributes={"mana":2,"speed":2}
    tags_changed added=["wet","hot"]
    state_observed sync=c tags=["wet","hot"])"),
              ElementsAre("divergence attribute=mana", "divergence attribute=mana", "divergence tag=hot"));
}

TEST(Findings, CarryTheirSourcesLabelsAndTheWallTimeOfTheirEvent) {
  const WallTime start = parse_timestamp("2025-03-14T09:00:00Z").value();
  for (const game::Bug& bug : game::all_bugs()) {
    Scene scene = simulated({.seconds = 15, .bug = std::string(bug.name), .added_labels = {{"build", "7"}}});
    for (auto& [name, events] : scene.sources) {
      std::get<event::SourceStarted>(events.front().body).wall_time = "2025-03-14T09:00:00Z";
      for (Event& event : events) event.time += 500;
    }
    const std::vector<Finding> findings = findings_of(scene);
    EXPECT_FALSE(findings.empty()) << bug.name;
    for (const Finding& finding : findings) {
      const std::chrono::duration<double> since = finding.wall_time.value() - start;
      ASSERT_NEAR(since.count(), scene.sources.at(finding.source).at(finding.seq - 1).time - 500, 1e-5)
          << finding.message;
      ASSERT_THAT(finding.labels, testing::Contains(testing::Pair("build", "7")));
    }
  }
}

}  // namespace
}  // namespace hindsight::replay

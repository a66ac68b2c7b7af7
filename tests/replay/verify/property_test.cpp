#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "replay/print/verify_output.hpp"
#include "replay/verify/match_verifier.hpp"
#include "services/game/bugs/bugs.hpp"
#include "tests/replay/support/simulated.hpp"

namespace hindsight::replay {
namespace {

using testing::IsEmpty;

// A match for each planted bug, and every rule's example, so that there are findings to compare.
const std::vector<Scene>& faulty_matches() {
  static const std::vector<Scene> scenes = [] {
    std::vector<Scene> all;
    for (const game::Bug& bug : game::all_bugs()) all.push_back(simulated({.bug = std::string(bug.name)}));
    for (const RuleInfo* rule : all_rules()) all.push_back(Scene::from_trace(rule->example));
    return all;
  }();
  return scenes;
}

std::string in_full(std::vector<Finding> findings) {
  std::sort(findings.begin(), findings.end(), comes_before);
  std::string text;
  for (const Finding& finding : findings) text += finding.id() + finding_text(finding, false);
  return text;
}

// Feeds runs of up to `longest_run` events, each from a source picked at random.
std::vector<Finding> interleaved(const Scene& scene, std::mt19937& random, std::size_t longest_run) {
  std::vector<Finding> findings;
  MatchVerifier verifier("default", {}, [&](Finding finding) { findings.push_back(std::move(finding)); });
  std::vector<std::pair<Name, std::span<const Event>>> rest;
  rest.reserve(scene.sources.size());
  for (const auto& [name, events] : scene.sources) rest.emplace_back(scene.names->intern(name), events);
  while (!rest.empty()) {
    auto& [source, events] = rest[random() % rest.size()];
    const std::size_t run = std::min(events.size(), 1 + random() % longest_run);
    for (const Event& event : events.first(run)) verifier.feed(source, event);
    events = events.subspan(run);
    std::erase_if(rest, [](const auto& each) { return each.second.empty(); });
  }
  verifier.finish();
  return findings;
}

std::vector<std::string> ids_of(const Scene& scene) {
  std::vector<std::string> ids;
  for (const Finding& finding : findings_of(scene)) ids.push_back(finding.id());
  return ids;
}

Scene correct_match(std::uint64_t seed) {
  return simulated({.seed = seed, .seconds = 8, .network = game::kHostileNetwork});
}

TEST(Property, FindingsDoNotDependOnHowSourcesInterleave) {
  std::mt19937 random(1);
  for (const Scene& scene : faulty_matches()) {
    const std::string expected = in_full(findings_of(scene));
    ASSERT_NE(expected, "");
    for (const std::size_t longest_run : {1, 7, 300, 1'000'000}) {
      EXPECT_EQ(in_full(interleaved(scene, random, longest_run)), expected);
    }
  }
}

TEST(Property, FindingsDoNotDependOnWhereAClockBegan) {
  for (const Scene& scene : faulty_matches()) {
    const std::vector<std::string> expected = ids_of(scene);
    for (const auto& source : scene.sources) {
      for (const double shift : {-86'400.3, 0.017, 1.7e9}) {
        Scene shifted = scene;
        for (Event& event : shifted.sources[source.first]) {
          event.time += shift;
          event.frame += 1'000'000;
        }
        EXPECT_EQ(ids_of(shifted), expected) << source.first << " shifted by " << shift;
      }
    }
  }
}

TEST(Property, CuttingASourceOffAtAnyEventGivesNoError) {
  const Scene whole = simulated({.seconds = 4, .network = game::kHostileNetwork});
  for (const auto& [name, events] : whole.sources) {
    Scene cut = whole;
    for (std::vector<Event>& kept = cut.sources[name]; !kept.empty(); kept.pop_back()) {
      ASSERT_THAT(errors_in(cut), IsEmpty()) << name << " cut off after " << kept.size();
    }
  }
}

// Keeps a random stretch of each source: from its start, to its end, or neither.
Scene excerpt(const Scene& whole, std::mt19937& random) {
  Scene scene = whole;
  for (auto& [name, events] : scene.sources) {
    if (random() % 2 == 0) events.resize(1 + random() % events.size());
    if (random() % 3 == 0) continue;
    events.erase(events.begin(), events.begin() + static_cast<std::ptrdiff_t>(random() % events.size()));
    if (random() % 2 == 0) renumber(events);
  }
  return scene;
}

TEST(Property, StartingLateOrStoppingEarlyGivesNoError) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Scene whole = correct_match(seed);
    std::mt19937 random(seed);
    for (int round = 0; round < 40; ++round) {
      ASSERT_THAT(errors_in(excerpt(whole, random)), IsEmpty()) << "seed " << seed << ", round " << round;
    }
  }
}

TEST(Property, LosingARunOfEventsGivesNoError) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Scene whole = correct_match(seed);
    std::mt19937 random(seed);
    for (int round = 0; round < 40; ++round) {
      Scene scene = whole;
      for (auto& [name, events] : scene.sources) {
        const auto first = events.begin() + static_cast<std::ptrdiff_t>(random() % (events.size() - 50));
        events.erase(first, first + static_cast<std::ptrdiff_t>(random() % 50));
      }
      ASSERT_THAT(errors_in(scene), IsEmpty()) << "seed " << seed << ", round " << round;
    }
  }
}

TEST(Property, StartingLateGivesNoErrorAfterKeysHaveWrapped) {
  const Scene whole = simulated({.clients = 1, .seconds = 25, .mash = 40});
  const std::vector<Event>& alice = whole.sources.at("alice");
  const auto opens_key_one = [](const Event& event) {
    const auto* opened = std::get_if<event::WindowOpened>(&event.body);
    return opened != nullptr && opened->key == 1;
  };
  ASSERT_GE(std::count_if(alice.begin(), alice.end(), opens_key_one), 2);
  EXPECT_THAT(errors_in(whole), IsEmpty());
  std::mt19937 random(1);
  for (int round = 0; round < 8; ++round) {
    ASSERT_THAT(errors_in(excerpt(whole, random)), IsEmpty()) << "round " << round;
  }
}

}  // namespace
}  // namespace hindsight::replay

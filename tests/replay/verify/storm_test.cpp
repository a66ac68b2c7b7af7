#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <random>

#include "replay/print/state_output.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/state/snapshot.hpp"
#include "replay/verify/verify.hpp"
#include "tests/replay/support/scene_match.hpp"

// Events in no sensible order, over so few keys, handles and actors that they keep colliding.
namespace hindsight::replay {
namespace {

std::string storm_line(std::mt19937& random, bool on_server) {
  constexpr std::array kOnClient = {
      "window_opened key={0} parent={1}",
      "activation_requested key={0} actor={2}",
      "activation_requested key={0} actor={2}",
      "activation_confirmed key={0}",
      "activation_rejected key={0}",
      "key_caught_up key={0}",
      "key_swept key={0} outcome=caught_up",
      "ability_started key={0} actor={2}",
      "ability_ended key={0} actor={2}",
      "effect_applied handle={1} effect=e origin=predicted key={0} actor={2} duration=3 cues=[\"c\"] {3}",
      "effect_applied handle={1} effect=e origin=replicated key={0} actor={2} {3}",
      "action_predicted handle={1} action=a undo_on=reject key={0} actor={2}",
      "effect_removed handle={1} cause=rollback",
      "effect_removed handle={1} cause=expired",
      "cue_played cue=c phase=added origin=predicted key={0} actor={2}",
      "cue_played cue=c phase=added origin=replicated key={0} actor={2}",
      "cue_played cue=c phase=removed origin=replicated actor={2}",
      "attribute_changed attribute=mana base={0} actor={2}",
      "actor_destroyed actor={2}"};
  constexpr std::array kOnServer = {
      "activation_accepted key={0} actor={2}",
      "activation_refused key={0} actor={2}",
      "ability_started key={0} actor={2} client=alice",
      "ability_ended key={0} actor={2} client=alice remote=true",
      "data_received activation={0} actor={2}",
      "data_delivered activation={0} actor={2}",
      "effect_applied handle={1} effect=e origin=authority key={0} client=alice actor={2} {3}",
      "actor_destroyed actor={2}"};
  if (random() % 60 == 0) return on_server && random() % 2 == 0 ? "world_ended client=alice" : "world_ended";
  const char* shape =
      on_server ? kOnServer.at(random() % kOnServer.size()) : kOnClient.at(random() % kOnClient.size());
  const auto key = 1 + random() % 8;
  const auto handle = 1 + random() % 5;
  const char* actor = random() % 2 == 0 ? "hero" : "ogre";
  return fmt::format(fmt::runtime(shape), key, handle, actor,
                     mana(handle % 2 == 0 ? "add" : "override", static_cast<double>(key)));
}

Scene storm(unsigned seed) {
  constexpr std::array kTraits = {"[]", R"(["cumulative_acks"])",
                                  R"(["acks_answer","cumulative_acks","newest_override_wins"])"};
  std::mt19937 random(seed);
  std::string script;
  for (const bool on_server : {false, true}) {
    script += fmt::format("{}: profile=strict traits={}\n", on_server ? "server" : "alice",
                          kTraits.at(seed % kTraits.size()));
    for (int count = 0; count < 120; ++count)
      script += fmt::format("{} frame={} time={}\n", storm_line(random, on_server), count / 3, count / 9);
    script += "source_stopped\n";
  }
  return Scene::of(script);
}

TEST(Storm, ASnapshotGoesOnAsTheModelWould) {
  for (unsigned seed = 1; seed <= 150; ++seed) {
    const Scene scene = storm(seed);
    for (const auto& [name, events] : scene.sources) {
      ReplayedSource whole(scene.names->intern(name));
      auto restored = std::make_unique<ReplayedSource>(whole.model().name());
      for (const Event& event : events) {
        whole.apply(event);
        restored->apply(event);
        ASSERT_EQ(state_json(state_of(restored->model())), state_json(state_of(whole.model())))
            << "seed " << seed << ", " << name;
        if (event.seq % 7 != 0) continue;
        restored = std::make_unique<ReplayedSource>(whole.model().name());
        Snapshot::restore(Snapshot::save(whole.model()), *scene.names, *restored);
      }
    }
  }
}

TEST(Storm, EveryFindingCitesEventsThatExist) {
  std::size_t findings = 0;
  for (unsigned seed = 1; seed <= 300; ++seed) {
    for (const Finding& finding : verify(Scenes(storm(seed)), {}, {.max_findings = 0}).findings) {
      ++findings;
      for (const Evidence& cited : finding.evidence)
        ASSERT_NE(cited.text, "") << "seed " << seed << finding_text(finding, false);
    }
  }
  EXPECT_GT(findings, 1000U);
}

}  // namespace
}  // namespace hindsight::replay

#include "replay/state/brief_state.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <random>

#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

// All that the debugger shows of an actor.
std::string shown_of(const ActorState& actor) {
  std::string text;
  for (const AttributeState& attribute : actor.attributes) {
    const std::span all(attribute.contributions);
    text += fmt::format("{}={} of {}:", attribute.name, attribute.current,
                        all.size() + attribute.older_contributions);
    for (const Contribution& part : all.last(std::min(all.size(), BriefState::kMostContributions)))
      text += fmt::format(" {} {} {}", part.handle, part.effect, to_string(part.origin));
  }
  for (const ListedField& field : listed_fields(actor))
    text += fmt::format("; {} {} {}", field.kind, field.name, field.value);
  return text;
}

TEST(BriefState, ShowsWhatTheWholeStateDoesInListsThatDoNotGrow) {
  constexpr std::array kShapes = {
      "effect_applied handle={0} effect=e{3} origin=replicated actor={1} {4}",
      "effect_applied handle={0} effect=e{3} origin=predicted key={2} actor={1} {4}",
      "action_predicted handle={0} action=a undo_on=reject key={2}",
      "activation_requested key={2} actor={1}",
      "ability_started key={2} actor={1}",
      "ability_started actor={1}",
      "ability_ended key={2} actor={1}",
      "ability_ended actor={1}",
      "attribute_changed actor={1} attribute=a{3} base={0}",
      R"(tags_changed actor={1} added=["t{3}"])",
      R"(tags_changed actor={1} removed=["t{3}"])",
      R"(effect_applied handle={0} effect=e{3} origin=replicated actor={1} tags=["t{3}"] {4})",
      "key_caught_up key={2}",
      "effect_removed handle={0} cause=predicted key={2}",
      "effect_removed handle={0} cause=expired"};
  std::mt19937 random(1);
  std::string script = "alice:\n";
  for (int line = 1; line <= 3000; ++line) {
    const char* shape = kShapes.at(random() % kShapes.size());
    if (line % 600 == 0) shape = line % 1800 == 0 ? "world_ended" : "actor_destroyed actor={1}";
    const auto handle = 1 + random() % 150;
    script += fmt::format(fmt::runtime(shape), handle, random() % 2 == 0 ? "hero" : "ogre", 1 + line / 10,
                          handle % 2, mana("add", 1)) +
              "\n";
  }
  const Scene scene = Scene::of(script);
  ReplayedSource replayed(scene.names->intern("alice"));
  BriefState brief;
  brief.move_to(replayed.model());
  std::size_t most_left_out = 0;
  for (const Event& event : scene.sources.at("alice")) {
    replayed.apply(event);
    event.seq % 100 == 50 ? brief.move_to(replayed.model()) : brief.follow(event.body);
    SourceState whole = actors_of(replayed.model());
    whole.actors.push_back({{}, {}, {}, {}, std::move(whole.actions), {}});
    for (const ActorState& actor : whole.actors) {
      const ActorState short_form = brief.actor(scene.names->find(actor.name));
      ASSERT_EQ(shown_of(short_form), shown_of(actor)) << "#" << event.seq;
      ASSERT_LE(short_form.effects.size(), 2 * kListedOfOneName);
      ASSERT_LE(short_form.abilities.size(), kListedOfOneName);
      for (const AttributeState& attribute : short_form.attributes)
        most_left_out = std::max(most_left_out, attribute.older_contributions);
    }
  }
  EXPECT_GT(most_left_out, 0U);
}

TEST(BriefState, ListsOnlyTheFirstNamesOfEachKindAndSaysSo) {
  constexpr std::size_t kMost = BriefState::kMostNames;
  std::string script = "alice:\n";
  for (std::size_t number = 1000 + kMost; number >= 1000; --number) {
    script += fmt::format(R"(effect_applied handle={0} effect=n{0} origin=replicated tags=["n{0}"]
      action_predicted handle=1{0} actor=hero action=n{0} undo_on=reject key=1
      attribute_changed attribute=n{0} base=1
      ability_started ability=n{0}
)",
                          number);
  }
  const Scene scene =
      Scene::of(script + "effect_removed handle=1000 cause=expired\nability_ended ability=n1000");
  const std::span events(scene.sources.at("alice"));
  ReplayedSource replayed(scene.names->intern("alice"));
  BriefState brief;
  brief.move_to(replayed.model());
  const auto after = [&](std::span<const Event> more) {
    for (const Event& event : more) {
      replayed.apply(event);
      brief.follow(event.body);
    }
    return brief.actor(scene.names->find("hero"));
  };

  const ActorState crowded = after(events.first(events.size() - 2));
  EXPECT_THAT(crowded.cut_kinds,
              testing::UnorderedElementsAre("attribute", "tag", "ability", "effect", "action"));
  ASSERT_EQ(crowded.attributes.size(), kMost);
  EXPECT_EQ(crowded.attributes.front().name, "n1000");
  EXPECT_EQ(listed_fields(crowded).size(), 4 * kMost);

  const ActorState thinned = after(events.last(2));
  EXPECT_THAT(thinned.cut_kinds, testing::UnorderedElementsAre("attribute", "action"));
  EXPECT_EQ(thinned.tags.back(), fmt::format("n{}", 1000 + kMost));
}

}  // namespace
}  // namespace hindsight::replay

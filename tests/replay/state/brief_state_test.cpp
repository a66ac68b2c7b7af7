#include "replay/state/brief_state.hpp"

#include <fmt/core.h>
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
      "key_caught_up key={2}",
      "effect_removed handle={0} cause=expired"};
  std::mt19937 random(1);
  std::string script = "alice:\n";
  for (int line = 1; line <= 1500; ++line) {
    const char* shape = kShapes.at(random() % kShapes.size());
    if (line % 300 == 0) shape = line % 900 == 0 ? "world_ended" : "actor_destroyed actor={1}";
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
      for (const AttributeState& attribute : short_form.attributes)
        most_left_out = std::max(most_left_out, attribute.older_contributions);
    }
  }
  EXPECT_GT(most_left_out, 0U);
}

}  // namespace
}  // namespace hindsight::replay

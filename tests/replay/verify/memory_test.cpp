#include <fmt/format.h>
#include <gmock/gmock.h>

#include "replay/keys/model/activations.hpp"
#include "replay/verify/match_verifier.hpp"
#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

// A client with no frames and no clock, in which nothing is ever let go of because time has passed.
class LoneClient {
 public:
  LoneClient() {
    verifier_.seal();
    write(event::SourceStarted{.role = Role::client});
  }

  Name name(std::string_view text) { return names_.intern(text); }
  void write(const EventBody& body) { verifier_.feed(source_, {++seq_, 0, 0, body}); }
  double mebibytes() const { return static_cast<double>(verifier_.memory()) / (1U << 20U); }

  // An actor that predicts a rejected ability, with an effect and a cue, and is never heard of again.
  void launch(std::uint64_t number) {
    const Name actor = name(fmt::format("p{}", number));
    const Name fly = name("fly");
    const auto key = static_cast<std::uint16_t>(number % 32767 + 1);
    const Modifier modifier{name("hp"), Op::add, 1};
    write(event::ActivationRequested{actor, fly, key});
    write(event::AbilityStarted{actor, fly, key});
    write(event::EffectApplied{.handle = number + 1,
                               .actor = actor,
                               .effect = fly,
                               .origin = Origin::predicted,
                               .key = key,
                               .modifiers = {&modifier, 1},
                               .cues = {&fly, 1}});
    write(event::CuePlayed{actor, fly, CuePhase::added, Origin::predicted, key});
    write(event::ActivationRejected{fly, key});
    write(event::EffectRemoved{number + 1, RemovalCause::rollback});
    write(event::CuePlayed{actor, fly, CuePhase::removed, Origin::predicted, key});
    write(event::AbilityEnded{actor, fly, key});
  }

  std::vector<std::string> fired;

 private:
  Names names_;
  MatchVerifier verifier_{
      "m", {}, [this](const Finding& finding) { fired.emplace_back(finding.rule->name); }};
  MatchVerifier::Place source_ = verifier_.add_source(names_.intern("alice"));
  Seq seq_ = 0;
};

TEST(Memory, ActorsThatComeAndGoLeaveNothingBehind) {
  LoneClient client;
  for (std::uint64_t number = 0; number < 100'000; ++number) client.launch(number);
  const double before = client.mebibytes();
  for (std::uint64_t number = 100'000; number < 300'000; ++number) client.launch(number);
  EXPECT_LT(client.mebibytes(), before + 1);
  EXPECT_LT(client.mebibytes(), 32);
  EXPECT_THAT(client.fired, testing::IsEmpty());
}

TEST(Memory, AnActorWithStateIsRememberedAmongThoseThatAreNot) {
  LoneClient client;
  const Name hero = client.name("hero");
  const Name ogre = client.name("ogre");
  const Name bat = client.name("bat");
  const Name glow = client.name("glow");
  const AttributeValue mana{client.name("mana"), 90};
  client.write(event::AttributeChanged{hero, mana.attribute, 100});
  client.write(event::TagsChanged{.actor = ogre, .added = {&glow, 1}});
  for (const CuePhase phase : {CuePhase::added, CuePhase::removed})
    client.write(event::CuePlayed{bat, glow, phase, Origin::predicted, 32767});
  for (std::uint64_t number = 0; number < 10'000; ++number) client.launch(number);

  client.write(event::StateObserved{.actor = ogre, .tags = std::span(&glow, 1)});
  client.write(event::CuePlayed{bat, glow, CuePhase::added, Origin::replicated, 32767});
  EXPECT_THAT(client.fired, testing::IsEmpty());
  client.write(event::StateObserved{.actor = hero, .attributes = {&mana, 1}});
  EXPECT_THAT(client.fired, testing::ElementsAre("state-mismatch"));
}

// A cue is added a second after its effect left, and 70,000 other actors come and go in between.
std::string late_cue_in_a_crowd(std::string_view crowd_fields) {
  std::string script = R"(alice:
    effect_applied handle=1 effect=burn origin=replicated cues=["flames"] frame=1 time=0.1
    effect_removed handle=1 cause=replicated frame=2 time=0.2
)";
  for (int number = 0; number < 70'000; ++number) {
    script += fmt::format("effect_applied handle=2 actor=p{} effect=e origin=replicated {}\n", number,
                          crowd_fields) +
              "effect_removed handle=2 cause=replicated\n";
  }
  return script + "cue_played cue=flames phase=added origin=replicated frame=60 time=1.2\n" +
         "source_stopped frame=600 time=10";
}

TEST(Memory, AnActorThatHadACueOutlastsACrowdThatHadNone) {
  EXPECT_THAT(fired(late_cue_in_a_crowd("")), testing::ElementsAre("cue-stuck"));
}

TEST(Memory, ACueThatCannotBeJudgedInACrowdIsReportedAsSkipped) {
  EXPECT_THAT(skipped_in(late_cue_in_a_crowd(R"(cues=["trail"])")),
              testing::Contains(testing::EndsWith("than can be remembered: cue-stuck")));
}

TEST(Memory, AFlickerThatCannotBeJudgedInACrowdIsReportedAsSkipped) {
  std::string script = "alice:\nnote text=start frame=1\n";
  for (int key = 1; key <= 5000; ++key) {
    script += fmt::format(
        "effect_applied handle=1 actor=p{0} effect=e origin=predicted key={0}\nkey_caught_up key={0}\n"
        "effect_removed handle=1 cause=rollback\n",
        key);
  }
  EXPECT_THAT(skipped_in(script), testing::Contains(testing::EndsWith("than can be remembered: flicker")));
}

TEST(Memory, AnAbilitysEndIsCitedUntilThousandsMoreHaveEnded) {
  const auto messages_after = [](std::uint64_t others) {
    std::string script = "server:\nability_started key=1\nability_ended key=1\n";
    for (std::uint64_t number = 0; number < others; ++number)
      script += fmt::format("ability_started actor=p{0}\nability_ended actor=p{0}\n", number);
    script += "ability_ended key=1\ndata_received activation=1\ndata_delivered activation=1";
    std::vector<std::string> messages;
    for (const Finding& finding : findings_of(Scene::of(script))) messages.push_back(finding.message);
    return messages;
  };
  using testing::EndsWith;
  EXPECT_THAT(
      messages_after(Activations::kEndsRemembered - 1),
      testing::UnorderedElementsAre(EndsWith("a second time"), EndsWith("after the ability had ended")));
  EXPECT_THAT(messages_after(3 * Activations::kEndsRemembered),
              testing::ElementsAre(EndsWith("was not running"), EndsWith("was not running")));
}

TEST(Memory, AnActorThatKeepsAnAttributeTakesAFewHundredBytes) {
  LoneClient client;
  for (int number = 0; number < 20'000; ++number)
    client.write(event::AttributeChanged{client.name(fmt::format("p{}", number)), client.name("hp"), 1});
  EXPECT_LT(client.mebibytes(), 12);
}

TEST(Memory, TheTextOfNamesCountsAgainstTheBudget) {
  Names names;
  const MatchVerifier verifier("m", {}, [](const Finding&) {}, &names);
  for (int number = 0; number < 10'000; ++number) names.intern(fmt::format("{:0200}", number));
  EXPECT_GT(verifier.memory(), 2'000'000U);
  EXPECT_LT(verifier.memory(), 3'000'000U);
}

TEST(Memory, ANameKeepsItsTextAndNumberAsItsTableGrowsAndMoves) {
  const auto text_of = [](std::size_t number) {
    return std::to_string(number) + std::string(number % 1030, 'x');
  };
  Names names;
  std::vector<Name> all(5000);
  for (std::size_t number = 0; number < all.size(); ++number) all[number] = names.intern(text_of(number));
  Names moved = std::move(names);
  for (std::size_t number = 0; number < all.size(); ++number) {
    ASSERT_EQ(all[number].text(), text_of(number));
    ASSERT_EQ(all[number].id(), number + 1);
    ASSERT_TRUE(moved.intern(text_of(number)) == all[number]);
  }
  EXPECT_EQ(moved.size(), all.size());
}

}  // namespace
}  // namespace hindsight::replay

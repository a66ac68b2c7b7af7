#include "tests/test_kit/arena.hpp"

namespace hindsight::test_kit {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class AnInvariant : public Arena {
 protected:
  void require(Invariant invariant) {
    invariant.name = "it holds";
    scenario.checks.invariants = {std::move(invariant)};
  }

  // A calm match in which the server does this to the first hero, in one frame.
  Report play_one_frame_of(const std::function<void(hp::Server& server, hp::ActorId hero)>& act) {
    calm_down();
    Match match(rules, scenario);
    match.run_for(1.1);
    act(match.server(), match.player(0).actor());
    return match.finish();
  }

  void overspend(hp::Server& server, hp::ActorId hero) const { std::ignore = server.apply(cost, hero, 4); }
};

TEST_F(AnInvariant, FiresWhereItFirstBrokeAndIsShrunk) {
  // This ability pays, and never asks whether it can.
  rules.ability({.name = "dash", .run = [this](hp::Activation self) {
                   std::ignore = self.apply(cost);
                   self.end();
                 }});
  require({.holds = [](const ActorState& actor) { return actor.unclamped("mana") >= 0; },
           .actor = "hero2",
           .side = Role::server});
  const Report report = play();
  ASSERT_EQ(report.findings.size(), 1U) << report;
  const Finding& finding = report.findings[0];
  EXPECT_EQ(finding.rule, "invariant");
  EXPECT_EQ(finding.invariant, "it holds");
  EXPECT_EQ(finding.source, "server");
  EXPECT_EQ(finding.actor, "hero2");
  EXPECT_THAT(finding.text, HasSubstr("applied cost"));
  EXPECT_THAT(finding.text, HasSubstr("unclamped mana is -"));
  EXPECT_THAT(report.shrunk_trace, HasSubstr(R"("effect":"cost")"));
  EXPECT_THAT(report.shrunk_trace, testing::Not(HasSubstr("hero1")));
  EXPECT_THAT(report.shrunk_trace, testing::Not(HasSubstr(R"("source":"bob")")));
  EXPECT_LE(std::ranges::count(report.shrunk_trace, '\n'), 40);
  EXPECT_GT(report.events, 1000U);
}

TEST_F(AnInvariant, SeesPastTheMinimumOnlyThroughUnclamped) {
  const auto act = [this](hp::Server& server, hp::ActorId hero) { overspend(server, hero); };
  require(
      {.holds = [](const ActorState& actor) { return actor.value("mana") >= 0 && actor.base("mana") >= 0; }});
  EXPECT_TRUE(play_one_frame_of(act));
  require({.holds = [](const ActorState& actor) { return actor.unclamped("mana") >= 0; }});
  EXPECT_THAT(text_of(play_one_frame_of(act)), HasSubstr("unclamped mana is -20"));
}

TEST_F(AnInvariant, ForgetsWhatWasClampedInEarlierFrames) {
  // Regeneration has overshot the maximum four times by then, by 10 each.
  require({.holds = [](const ActorState& actor) { return actor.unclamped("mana") <= 110; }});
  EXPECT_TRUE(play_one_frame_of([](hp::Server&, hp::ActorId) {}));
}

TEST_F(AnInvariant, TellsTheBaseFromTheCurrentValueOnEverySource) {
  const hp::EffectId curse =
      rules.effect({.name = "curse", .duration = 1, .modifiers = {{mana, Op::add, -150}}});
  require({.holds = [](const ActorState& actor) {
    return actor.base("mana") == actor.value("mana") || actor.unclamped("mana") > 0;
  }});
  const Report report = play_one_frame_of(
      [&](hp::Server& server, hp::ActorId hero) { std::ignore = server.apply(curse, hero); });
  std::vector<std::string> sources;
  for (const Finding& finding : report.findings) {
    sources.push_back(finding.source);
    EXPECT_THAT(finding.text, HasSubstr("the base of mana is 100"));
    EXPECT_THAT(finding.text, HasSubstr("unclamped mana is -50"));
  }
  EXPECT_THAT(sources, testing::ElementsAre("server", "alice", "bob"));
}

TEST_F(AnInvariant, MayBeFalseInTheMiddleOfAFrameUnlessItIsForEveryEvent) {
  const auto blink = [this](hp::Server& server, hp::ActorId hero) {
    std::ignore = server.set_tag(hero, stunned, true);
    std::ignore = server.set_tag(hero, stunned, false);
  };
  const auto is_free = [](const ActorState& actor) { return !actor.has_tag("state"); };
  require({.holds = is_free});
  EXPECT_TRUE(play_one_frame_of(blink));
  require({.holds = is_free, .after_every_event = true});
  EXPECT_THAT(text_of(play_one_frame_of(blink)), HasSubstr("the tag state is present"));
}

TEST_F(AnInvariant, CitesTheEventThatBrokeItAndNotTheLastOfTheFrame) {
  require({.holds = [](const ActorState& actor) { return actor.effects("stun") < 2; }, .side = Role::server});
  Seq second_stun = 0;
  const Report report = play_one_frame_of([&](hp::Server& server, hp::ActorId hero) {
    for (int i = 0; i < 3; ++i) std::ignore = server.apply(stun, hero);
  });
  std::istringstream lines(report.trace);
  int stuns = 0;
  for (std::string line; stuns < 2 && std::getline(lines, line);) {
    if (line.find(R"("source":"server")") == std::string::npos) continue;
    ++second_stun;
    if (line.find(R"("effect":"stun")") != std::string::npos) ++stuns;
  }
  ASSERT_EQ(report.findings.size(), 1U) << report;
  EXPECT_EQ(report.findings[0].seq, second_stun);
  EXPECT_THAT(report.findings[0].text, HasSubstr("3 of the effect stun active"));
}

TEST_F(AnInvariant, SeesRunningAbilitiesAndEffectsThatEnd) {
  require({.holds = [](const ActorState& actor) {
    return actor.running("cast") == 0 || !actor.has_tag("state.stunned");
  }});
  EXPECT_THAT(text_of(play()), HasSubstr("1 of the ability cast running, the tag state.stunned is present"));

  require({.holds = [](const ActorState& actor) { return actor.effects("regeneration") == 1; },
           .side = Role::server});
  EXPECT_TRUE(play());
  const Report report = play_one_frame_of([](hp::Server& server, hp::ActorId hero) {
    std::ignore = server.remove(hero, server.effects(hero)[0].handle);
  });
  EXPECT_THAT(text_of(report), HasSubstr("0 of the effect regeneration active"));
}

TEST_F(AnInvariant, IsNotHeldAgainstAnActorThatHasGone) {
  require({.holds = [](const ActorState& actor) { return actor.effects("regeneration") == 1; }});
  calm_down();
  Match match(rules, scenario);
  match.run_for(1);
  match.server().despawn(match.player(0).actor());
  match.player(1).disconnect(1);
  const Report report = match.play();
  EXPECT_TRUE(report) << report;
}

TEST_F(AnInvariant, WithAMisspeltNameFails) {
  const auto problems_of = [&](Invariant invariant) {
    require(std::move(invariant));
    const Report report = play();
    EXPECT_THAT(report.findings, IsEmpty());
    return report.problems;
  };
  EXPECT_THAT(problems_of({.holds = [](const ActorState& actor) { return actor.value("mnaa") >= 0; }}),
              is_one_saying("whose base is never recorded; the attributes are mana"));
  EXPECT_THAT(problems_of({.holds = [](const ActorState&) { return false; }, .actor = "hero"}),
              is_one_saying("which never appears; the actors are hero1, hero2"));
  EXPECT_THAT(problems_of({.holds = [](const ActorState& actor) { return !actor.has_tag("state.stun"); }}),
              is_one_saying("reads the tag"));
  EXPECT_THAT(problems_of({.holds = [](const ActorState& actor) { return actor.effects("stum") == 0; }}),
              is_one_saying("reads the effect"));
  EXPECT_THAT(problems_of({.holds = [](const ActorState& actor) { return actor.running("kast") == 0; }}),
              is_one_saying("reads the ability"));

  scenario.checks.may_skip = {"it holds"};
  const Report excused = play();
  EXPECT_TRUE(excused);
  EXPECT_THAT(excused.notes, is_one_saying("kast"));
}

TEST_F(AnInvariant, MayAskForWhatTheRulebookHasAndThisMatchNeverUsed) {
  rules.tag("flying");
  require({.holds = [](const ActorState& actor) { return !actor.has_tag("flying"); }});
  EXPECT_TRUE(play());
}

TEST_F(AnInvariant, PassesOverAnActorThatLacksItsAttributeButMustApplyToOne) {
  const auto judge = [](const std::string& only) {
    Verifier verifier(
        {.invariants = {{"has gold", [](const ActorState& actor) { return actor.value("gold") > 0; }, only}},
         .one_sided = true});
    EventSink& server = verifier.add_source({.name = "server", .role = Role::server});
    server.set_clock(1, 0.1);
    server.write(event::AttributeChanged{
        .actor = server.intern("hero"), .attribute = server.intern("gold"), .base = 5});
    server.write(event::AttributeChanged{.actor = server.intern("ogre"), .attribute = server.intern("rage")});
    return verifier.finish();
  };
  EXPECT_TRUE(judge(""));
  EXPECT_THAT(judge("ogre").problems, is_one_saying("applies to no actor"));
}

TEST_F(AnInvariant, ThatKeepsStateOfItsOwnIsToldWhyItCannotBeShrunk) {
  int calls = 0;
  require({.holds = [&](const ActorState&) { return ++calls != 5; }, .after_every_event = true});
  const Report report = play();
  EXPECT_EQ(report.findings.size(), 1U);
  EXPECT_THAT(report.problems, is_one_saying("must depend only on its argument"));
}

}  // namespace
}  // namespace hindsight::test_kit

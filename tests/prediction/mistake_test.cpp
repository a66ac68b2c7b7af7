#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

using testing::HasSubstr;

class Mistakes : public Duel {};

TEST_F(Mistakes, APredictionThatIsRefusedIsRecordedWithItsPlace) {
  client_hooks.on_skipped = [&](const Skipped& skipped) {
    log.push_back(std::string(skipped.what) + ' ' + std::string(to_string(skipped.reason)));
  };
  const AbilityId id = begin_with({.name = "late", .cost = cost, .run = [this](Activation self) {
                                     self.wait_delay(0.1, [this](Activation waited) {
                                       waited.commit();
                                       EXPECT_FALSE(waited.predict(swing, {}));
                                       waited.end();
                                     });
                                   }});
  client().activate(hero, id);
  settle();
  pass(0.1);
  settle();
  EXPECT_THAT(log, ElementsAre("cost no_key", "swing no_key"));
  EXPECT_THAT(all<event::PredictionSkipped>(alice().source).at(0).site.text(),
              HasSubstr("mistake_test.cpp:"));
  EXPECT_THAT(findings(), testing::Contains(HasSubstr("prediction-skipped: cost")));
}

TEST_F(Mistakes, DamageIsOneOnlyWhereNoServerAppliesIt) {
  const EffectId wound = rules.effect({.name = "wound", .damage = true});
  Ability strike = instant("strike", [&](Activation self) { self.apply(wound, ogre); });
  const AbilityId shared = rules.ability(strike);
  strike.name = "alone";
  strike.policy = NetPolicy::local_only;
  const AbilityId alone = begin_with(strike);
  client().activate(hero, shared);
  EXPECT_THAT(all<event::PredictionSkipped>(alice().source), IsEmpty());
  client().activate(hero, alone);
  EXPECT_EQ(all<event::PredictionSkipped>(alice().source).at(0).reason.text(), "damage");
}

TEST_F(Mistakes, ASourceThatTheRuntimeWritesToIsStrictWithoutBeingTold) {
  begin();
  {
    const Window window = client().open_window();
    const Handle first = client().record_action(swing, hero, window.key());
    const Handle second = client().record_action(swing, hero, window.key());
    client().on_rejected(window.key(), [=, this] {
      for (const Handle oldest_first : {first, second})
        client().record_action_end(oldest_first, ActionEnd::rollback);
    });
  }
  client().disconnect();
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("rollback-order")));
}

class Rulebooks : public testing::Test {
 protected:
  static Rulebook with_effects(int count) {
    Rulebook rules;
    rules.attribute({.name = "mana"});
    for (int i = 1; i <= count; ++i) rules.effect({.name = "effect" + std::to_string(i)});
    return rules;
  }

  // Connects the two, and returns what each says differs: the client, and then the server.
  static std::pair<std::string, std::string> meet(const Rulebook& on_client, const Rulebook& on_server) {
    Server server(on_server);
    Client client(on_client, "alice");
    const ClientId alice = server.connect("alice");
    server.spawn("hero", alice);
    std::vector<Packet> packets;
    server.take_packets(alice, packets);
    const Drop expected =
        on_client.fingerprint() == on_server.fingerprint() ? Drop::none : Drop::other_rulebook;
    for (const Packet& packet : packets) EXPECT_EQ(client.receive(packet), expected);
    EXPECT_EQ(client.actors().empty(), expected != Drop::none);
    client.take_packets(packets);
    for (const Packet& packet : packets) EXPECT_EQ(server.receive(alice, packet), expected);
    return {std::string(client.mismatch()), std::string(server.mismatch(alice))};
  }
};

TEST_F(Rulebooks, ThatDifferAreRefusedOnBothSidesWithTheReason) {
  Rulebook patched = with_effects(3);
  EXPECT_THAT(meet(with_effects(3), patched), testing::Pair("", ""));
  patched.effect({.name = "effect2", .duration = 1});
  const std::string reason =
      R"(the other side has another rulebook: the first effect that differs is "effect2")";
  EXPECT_THAT(meet(with_effects(3), patched), testing::Pair(reason, reason));
  EXPECT_THAT(meet(with_effects(3), with_effects(4)).first,
              HasSubstr("the effect count is 3 here and 4 there"));
}

TEST_F(Rulebooks, ThatAreLargeNameTheRunThatDiffers) {
  Rulebook patched = with_effects(640);
  patched.effect({.name = "effect15", .damage = true});
  EXPECT_THAT(meet(with_effects(640), patched).first, HasSubstr(R"(one from "effect11" to "effect20")"));
}

TEST_F(Rulebooks, AClientThatSpeaksFirstIsRefusedBeforeItIsHeard) {
  const Rulebook on_client = with_effects(1);
  const Rulebook on_server = with_effects(2);
  Server server(on_server, {.hooks = {.on_command = [](ClientId, std::string_view) { ADD_FAILURE(); }}});
  Client client(on_client, "alice");
  const ClientId alice = server.connect("alice");
  {
    const Window window = client.open_window("command");
  }
  std::vector<Packet> packets;
  client.take_packets(packets);
  EXPECT_EQ(server.receive(alice, packets.at(0)), Drop::other_rulebook);
  EXPECT_EQ(server.receive(server.connect("alice"), Receipt{.rulebook = {7}}), Drop::other_rulebook);
  EXPECT_THAT(server.mismatch(server.connect("alice")), IsEmpty());
}

// Releases must agree on it, or they would refuse each other.
TEST_F(Rulebooks, HaveAFingerprintThatNeverChanges) {
  Rulebook rules = with_effects(2);
  rules.ability({.name = "dash", .cost = EffectId{1}, .blocked_by = {rules.tag("state.stunned")}});
  rules.action({.name = "swing"});
  EXPECT_EQ(rules.fingerprint(), "04b29aba");
}

}  // namespace
}  // namespace hindsight::prediction

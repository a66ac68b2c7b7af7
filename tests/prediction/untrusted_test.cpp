#include <cmath>
#include <random>

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class Untrusted : public Duel {
 protected:
  Call request(std::uint16_t key) const {
    return {.kind = CallKind::request, .actor = hero, .ability = AbilityId{1}, .key = pack({key})};
  }

  Refusal last_refusal() {
    collect(alice());
    return std::get<Message>(alice().messages.back()).calls.at(0).reason;
  }
};

TEST_F(Untrusted, AnUnknownAbilityOrActorIsRefused) {
  begin();
  EXPECT_EQ(forge(request(1)), Drop::none);
  EXPECT_EQ(last_refusal(), Refusal::not_granted);
  hero = ActorId{99};
  forge(request(2));
  EXPECT_EQ(last_refusal(), Refusal::unknown_actor);
}

TEST_F(Untrusted, AKeyCannotTurnAServersAbilityIntoAPredictedOne) {
  begin_with({.name = "smite", .policy = NetPolicy::server_only});
  forge(request(1));
  EXPECT_EQ(last_refusal(), Refusal::wrong_side);
}

TEST_F(Untrusted, ALocalOnlyAbilityNeverRunsOnTheServer) {
  begin_with({.name = "emote", .policy = NetPolicy::local_only});
  forge(request(0));
  EXPECT_EQ(last_refusal(), Refusal::wrong_side);
}

TEST_F(Untrusted, AClientCannotEndOrFeedAnActivationThatIsNotItsOwn) {
  const AbilityId aura = rules.ability({.name = "aura", .policy = NetPolicy::server_only});
  const AbilityId roar = begin_with({.name = "roar", .policy = NetPolicy::server_initiated});
  for (const auto& [actor, ability] : {std::pair(ogre, roar), std::pair(hero, aura)}) {
    const PackedKey activation = pack(server().activate(actor, ability).value);
    for (const CallKind kind : {CallKind::data, CallKind::end}) {
      forge({.kind = kind, .actor = actor, .ability = ability, .activation = activation});
    }
    EXPECT_EQ(server().running(actor), 1U);
  }
  EXPECT_THAT(all<event::DataReceived>(server_source), IsEmpty());
}

TEST_F(Untrusted, AReplayedKeyIsDroppedWithNoSecondVerdict) {
  begin_with(dash());
  EXPECT_EQ(forge(request(5)), Drop::none);
  EXPECT_EQ(forge(request(5)), Drop::replayed);
  EXPECT_EQ(forge(request(4)), Drop::replayed);
  EXPECT_EQ(all<event::ActivationAccepted>(server_source).size(), 1U);
  EXPECT_THAT(all<event::ActivationRefused>(server_source), IsEmpty());
  EXPECT_EQ(server().value(hero, mana), 90);
}

TEST_F(Untrusted, AFloodIsDroppedUntilTimePassesAndSparesOtherClients) {
  server_settings.call_burst = server_settings.calls_per_second = 10;
  begin_with(dash());
  Player& bob = join("bob");
  pass(1);
  for (std::uint16_t key = 1; key <= 10; ++key) EXPECT_EQ(forge(request(key)), Drop::none);
  EXPECT_EQ(forge(request(11)), Drop::flood);
  EXPECT_EQ(server().receive(bob.id, Receipt{}), Drop::none);
  pass(1);
  EXPECT_EQ(forge(request(12)), Drop::none);
}

TEST_F(Untrusted, AClientThatNeverSendsReceiptsIsCutOff) {
  begin();
  for (std::uint16_t key = 1; key < kLastKey; ++key) {
    ASSERT_EQ(forge({.kind = CallKind::window, .key = pack({key})}), Drop::none);
  }
  EXPECT_EQ(forge({.kind = CallKind::window, .key = pack({kLastKey})}), Drop::flood);
}

TEST_F(Untrusted, MalformedCallsAreDropped) {
  begin_with({.name = "channel"});
  forge(request(1));
  const Call data{.kind = CallKind::data, .actor = hero, .ability = AbilityId{1}, .activation = pack({1})};
  std::vector<Call> calls(11, data);
  calls[0].kind = CallKind::confirmed;
  calls[1].key = {0b100};
  calls[2].key = pack({.number = 2, .server_initiated = true});
  calls[3].key = pack({calls[3].parent = 2});
  calls[4].parent = 65535;
  calls[5].slot = Slot{200};
  calls[6].value.vector.x = NAN;
  calls[7].value.targets.resize(kMaxTargets + 1);
  calls[8].value.targets = {ActorList{std::vector(kMaxTargetActors + 1, hero)}};
  calls[9].value.tag = TagId{999};
  calls[10] = {.kind = CallKind::window, .key = pack({2}), .text = std::string(kMaxPayloadBytes + 1, 'x')};
  for (std::size_t i = 0; i < calls.size(); ++i) EXPECT_EQ(forge(calls[i]), Drop::malformed) << i;
  EXPECT_EQ(forge(data), Drop::none);
}

TEST_F(Untrusted, MalformedPacketsAreDropped) {
  begin_with(dash());
  EXPECT_EQ(server().receive(alice().id, StateUpdate{}), Drop::malformed);
  EXPECT_EQ(server().receive(alice().id, Message{std::vector(kMaxCalls + 1, request(1))}), Drop::malformed);
  EXPECT_EQ(server().receive(ClientId{7}, Message{{request(1)}}), Drop::not_connected);
  EXPECT_EQ(client().receive(StateUpdate{.actors = {{.actor = hero, .version = 9, .bases = {1}}}}),
            Drop::malformed);
}

TEST_F(Untrusted, AReceiptForStateThatWasNeverSentCountsForNothing) {
  begin();
  server().receive(alice().id, Receipt{{{hero, 1000}}, {65535}});
  server().apply(cost, hero);
  settle();
  EXPECT_EQ(client().value(hero, mana), 90);
}

std::vector<Packet> sample_packets() {
  const SlotValue value{{Hit{{1, 2, 3}, {4, 5, 6}, ActorId{7}}, Location{{8, 9, 1}}, ActorList{{ActorId{2}}},
                         CustomTarget{TargetKindId{1}, "ab"}},
                        TagId{1},
                        {3, 2, 1},
                        true};
  const Call data{CallKind::data, ActorId{1}, AbilityId{1}, pack({3, 1}), 2,     pack({1}),
                  Refusal::cost,  true,       true,         Slot::sync,   value, "text"};
  const ActorState state{
      ActorId{1}, 50, {1.5, 2}, {TagId{1}}, {{6, EffectId{1}, pack({2}), 3, 4}}, {{9, CueId{1}, pack({8})}}};
  const GameEvent event{TagId{1}, ActorId{2}, 0.5, value.targets};
  ActorState change{ActorId{1},
                    51,
                    {-3},
                    {},
                    {{7, EffectId{1}, {}, 0.1, kForever, 2, ActorId{2}, {1e300}, Vec3{1, 2, 3}}},
                    {{51, CueId{1}, {}, ActorId{2}, -0.0, Vec3{4, 5, 6}}},
                    {{3, AbilityId{1}, ActionId{1}, 0.25}},
                    1};
  const StateUpdate extended{.actors = {state, change}, .through = 2, .deferred = {1}};
  change.delta = {50, {AttributeId{2}}, true, true, true, {6}};
  return {extended,
          StateUpdate{.actors = {change}, .compact = true},
          StateUpdate{.fragment = Fragment{1, 0, 1, "bytes"}},
          Receipt{.extended = true, .rulebook = {1, 2, 3}},
          Message{{Call{.event = event, .waited = 1.5, .count = 2}}, {4, 5}},
          Message{{Call{.actor = ActorId{1}, .ability = AbilityId{1}, .key = pack({1})}, data}},
          StateUpdate{std::vector(40, state), {1, 2}},
          Receipt{{{ActorId{1}, 2}}, {3}}};
}

TEST(PacketBytes, EveryFieldSurvivesAtAnyAlignment) {
  for (const Packet& packet : sample_packets()) {
    std::string bytes;
    encode(packet, bytes);
    EXPECT_TRUE(decode(bytes) == packet);
    EXPECT_TRUE(decode(std::string_view("x" + bytes).substr(1)) == packet);
    EXPECT_FALSE(decode(std::string_view(bytes).substr(0, bytes.size() / 2)));
  }
  EXPECT_FALSE(decode(""));
}

TEST_F(Untrusted, DamagedBytesAreRefusedOrHandled) {
  rules.cue("cue");
  begin_with({.name = "channel"});
  std::mt19937 random(1);
  int refused = 0;
  int handled = 0;
  std::string intact;
  for (const Packet& packet : sample_packets()) {
    encode(packet, intact);
    for (int i = 0; i < 3000; ++i) {
      std::string bytes = intact;
      for (int flip = 0; flip <= i % 3; ++flip) bytes[random() % bytes.size()] = static_cast<char>(random());
      const std::optional<Packet> damaged = decode(bytes);
      ++(damaged ? handled : refused);
      if (!damaged) continue;
      server().receive(server().connect("alice"), *damaged);
      if (client().receive(*damaged) == Drop::other_rulebook) client().reconnect();
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(handled, 1000);
  EXPECT_EQ(server().running(ogre), 0U);
}

}  // namespace
}  // namespace hindsight::prediction

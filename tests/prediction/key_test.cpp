#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

constexpr ClientId kFirst{1};
constexpr ClientId kSecond{2};

TEST(KeyOnTheWire, NoKeyTakesTwoBits) {
  EXPECT_EQ(pack({}).bits, 0b00U);
  EXPECT_EQ(pack({}).size(), 2);
  EXPECT_EQ(pack({.server_initiated = true}).bits, 0b10U);
}

TEST(KeyOnTheWire, ARootTakesNineteenBits) {
  EXPECT_EQ(pack({.number = 5}).bits, 0b101'0'0'1U);
  EXPECT_EQ(pack({.number = 5}).size(), 19);
  EXPECT_EQ(pack({.number = 5, .server_initiated = true}).bits, 0b101'1'0'1U);
}

TEST(KeyOnTheWire, ADependentKeyTakesThirtyFiveBits) {
  const PackedKey packed = pack({.number = kLastKey, .base = 6});
  EXPECT_EQ(packed.bits, 0b110'0111111111111111'0'1'1U);
  EXPECT_EQ(packed.size(), 35);
}

TEST(KeyOnTheWire, TheReaderStampsItsConnectionExceptOnAServerKey) {
  EXPECT_EQ(unpack(pack({7, 3}), kFirst), (Key{7, 3, false, kFirst}));
  EXPECT_EQ(unpack(pack({7, 0, true}), kFirst), (Key{7, 0, true}));
}

TEST(KeyOnTheWire, AnotherClientReadsNoKey) {
  const Key key{7, 3, false, kFirst};
  EXPECT_EQ(unpack(pack(key, kFirst)), (Key{7, 3}));
  EXPECT_EQ(unpack(pack(key, kSecond)), Key{});
  EXPECT_EQ(unpack(pack({7, 0, true, kFirst}, kSecond))->number, 7);
}

TEST(KeyOnTheWire, BitsThatNoKeyMakesAreRefused) {
  for (const std::uint64_t bits : {0b001ULL, 0b100ULL, 0b1'011ULL, 1ULL << 18 | 1, 1ULL << 19 | 9, ~0ULL}) {
    EXPECT_FALSE(unpack({bits})) << bits;
  }
}

using Keys = Duel;

TEST_F(Keys, CountFromOneAndWrapRound) {
  begin();
  for (int expected = 1; expected <= kLastKey; ++expected) {
    ASSERT_EQ(client().open_window().key().number, expected);
    if (expected % 5000 == 0) settle();
  }
  EXPECT_EQ(client().open_window().key().number, 1);
  settle();
  EXPECT_EQ(client().pending_keys(), 0U);
}

TEST_F(Keys, TheNumberOfAnActivationThatStillRunsIsSkipped) {
  const AbilityId aura = begin_with({.name = "aura", .instancing = Instancing::per_execution});
  ASSERT_EQ(client().activate(hero, aura).value.number, 1);
  for (int i = 2; i <= kLastKey; ++i) {
    static_cast<void>(client().open_window());
    if (i % 5000 == 0) settle();
  }
  EXPECT_EQ(client().activate(hero, aura).value.number, 2);
  settle();
  EXPECT_EQ(server().running(hero), 2U);
  EXPECT_EQ(client().pending_keys(), 0U);
}

TEST_F(Keys, NoAcknowledgementIsLostHoweverManyAreInFlight) {
  begin();
  int caught_up = 0;
  for (int i = 0; i < kMaxKeysInFlight; ++i)
    client().on_caught_up(client().open_window().key(), [&] { ++caught_up; });
  EXPECT_FALSE(client().open_window().key()) << "half the numbers are in flight";
  send_to_server(alice());
  alice().updates.clear();
  pass(1);
  settle();
  EXPECT_EQ(caught_up, kMaxKeysInFlight);
  EXPECT_TRUE(client().open_window().key());
}

TEST_F(Keys, AServerKeyNeverPermitsPrediction) {
  const AbilityId roar =
      begin_with({.name = "roar", .policy = NetPolicy::server_initiated, .run = [&](Activation self) {
                    if (self.client() == nullptr) return;
                    EXPECT_TRUE(self.key().server_initiated);
                    log.emplace_back(to_string(self.apply(cost).refusal));
                  }});
  server().activate(hero, roar);
  settle();
  EXPECT_THAT(log, ElementsAre("no_key"));
}

TEST_F(Keys, PredictingUnderAStaleKeyIsRefused) {
  begin();
  {
    const Window window = client().open_window();
    client().mark_stale(window.key());
    EXPECT_EQ(client().apply(cost, hero).refusal, Refusal::stale_key);
    EXPECT_EQ(client().predict(swing, hero, {}).refusal, Refusal::stale_key);
    EXPECT_FALSE(client().open_window().key()) << "nor may a key depend on it";
  }
  const Window window = client().open_window();
  settle();
  EXPECT_EQ(client().apply(cost, hero).refusal, Refusal::stale_key) << "it has caught up";
  EXPECT_EQ(client().on_resolved(window.key(), logs("late")), Refusal::stale_key);
  EXPECT_EQ(client().value(hero, mana), 100);
}

class Callbacks : public Duel {
 protected:
  void activate_and_bind(bool accepted) {
    const AbilityId id = begin_with(dash());
    server().set_tag(hero, stunned, !accepted);
    const Key key = client().activate(hero, id).value;
    client().on_rejected(key, logs("rejected"));
    client().on_caught_up(key, logs("caught up"));
    client().on_resolved(key, logs("resolved"));
    send_to_server(alice());
  }
};

TEST_F(Callbacks, AConfirmedKeyRunsThemOnlyAtCatchUp) {
  activate_and_bind(true);
  deliver_messages(alice());
  EXPECT_THAT(log, IsEmpty());
  deliver_state(alice());
  EXPECT_THAT(log, ElementsAre("resolved", "caught up"));
}

TEST_F(Callbacks, CatchUpAfterARejectionRunsEachOnce) {
  activate_and_bind(false);
  deliver_messages(alice());
  EXPECT_THAT(log, ElementsAre("resolved", "rejected"));
  deliver_state(alice());
  EXPECT_THAT(log, ElementsAre("resolved", "rejected", "caught up"));
}

TEST_F(Callbacks, CatchUpBeforeARejectionStillRunsThoseOfRejection) {
  activate_and_bind(false);
  deliver_state(alice());
  deliver_messages(alice());
  EXPECT_THAT(log, ElementsAre("resolved", "caught up", "rejected"));
}

TEST_F(Callbacks, CatchUpTwiceRunsThemOnce) {
  activate_and_bind(true);
  alice().updates.push_back(alice().updates.back());
  deliver_state(alice());
  EXPECT_EQ(all<event::KeyCaughtUp>(alice().source).size(), 2U);
  EXPECT_THAT(log, ElementsAre("resolved", "caught up"));
}

TEST_F(Callbacks, CatchUpIsForExactlyOneKey) {
  begin();
  for (const char* name : {"first", "second"}) {
    client().on_caught_up(client().open_window().key(), logs(name));
    send_to_server(alice());
  }
  alice().updates.erase(alice().updates.begin());
  deliver_state(alice());
  EXPECT_THAT(log, ElementsAre("second"));
  pass(1);
  settle();
  EXPECT_THAT(log, ElementsAre("second", "first"));
}

TEST_F(Callbacks, OneMayDisconnect) {
  const AbilityId id = begin_with(dash());
  server().set_tag(hero, stunned, true);
  const Key key = client().activate(hero, id).value;
  client().on_rejected(key, logs("older"));
  client().on_rejected(key, [&] { client().disconnect(); });
  send_to_server(alice());
  deliver_messages(alice());
  EXPECT_THAT(log, ElementsAre("older"));
  EXPECT_THAT(client().actors(), IsEmpty());
}

class Chains : public Duel {
 protected:
  void SetUp() override {
    slam = rules.ability({.name = "slam", .blocked_by = {rooted}, .run = [this](Activation self) {
                            self.predict(swing, logs("slam"));
                          }});
    leap = begin_with({.name = "leap", .blocked_by = {stunned}, .run = [this](Activation self) {
                         self.predict(swing, logs("leap before"));
                         if (Client* predictor = self.client()) {
                           const Window between = predictor->open_window();
                           child = self.chain(slam).value;
                         }
                         self.predict(swing, logs("leap after"));
                       }});
  }

  TagId rooted = rules.tag("rooted");
  AbilityId slam{};
  AbilityId leap{};
  Key child;
};

TEST_F(Chains, AKeyHasTheRootAsItsBaseAndDependsOnItsParent) {
  client().activate(hero, leap);
  EXPECT_EQ(child, (Key{.number = 3, .base = 1}));
  EXPECT_EQ(all<event::WindowOpened>(alice().source).back().parent, 2);
}

TEST_F(Chains, RejectionUndoesTheWholeChainNewestFirst) {
  server().set_tag(hero, stunned, true);
  client().activate(hero, leap);
  settle();
  EXPECT_THAT(log, ElementsAre("leap after", "slam", "leap before"));
  EXPECT_EQ(client().running(hero), 0U);
}

TEST_F(Chains, TheServerRefusesADescendantOfARejectedKey) {
  server().set_tag(hero, stunned, true);
  client().activate(hero, leap);
  settle();
  EXPECT_EQ(alice().verdicts.at(1).reason, Refusal::parent_rejected);
  EXPECT_EQ(server().running(hero), 0U);
}

TEST_F(Chains, RejectingAChildLeavesItsParent) {
  server().set_tag(hero, rooted, true);
  client().activate(hero, leap);
  settle();
  EXPECT_THAT(log, ElementsAre("slam"));
  EXPECT_EQ(client().running(hero, leap), 1U);
}

TEST_F(Chains, ADisconnectSweepsWaitingKeysAsRejected) {
  client().activate(hero, leap);
  client().disconnect();
  EXPECT_THAT(log, ElementsAre("leap after", "slam", "leap before"));
  EXPECT_EQ(all<event::KeySwept>(alice().source).size(), 3U);
  EXPECT_EQ(all<event::AbilityEnded>(alice().source).size(), 2U);
  EXPECT_EQ(client().pending_keys(), 0U);
  EXPECT_THAT(take_from(alice()), IsEmpty());
}

}  // namespace
}  // namespace hindsight::prediction

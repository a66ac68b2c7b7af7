// Whole matches over the test kit's network, in which latency must not change the outcome.

#include <hindsight/test_kit.hpp>

#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

using test_kit::Network;

class Latency : public testing::Test {
 protected:
  // Returns how many casts landed on the server. The player presses whenever it can, `presses` times at most.
  int play(Ability ability, const Network& network, double seconds, int presses = 1000) {
    const AbilityId id = rules.ability(std::move(ability));
    pressed = 0;
    test_kit::Match match(rules, {.players = 1,
                                  .seconds = seconds + 1,
                                  .network = network,
                                  .checks = {.fail_on = fail_on},
                                  .set_up =
                                      [&](test_kit::Match& it) {
                                        it.server().grant(it.server().spawn("hero", it.player(0).id()), id);
                                      },
                                  .client_step =
                                      [&](test_kit::Player& player) {
                                        if (player.client().now() > 1 && pressed < presses &&
                                            player.client().activate(player.actor(), id))
                                          ++pressed;
                                      }});
    const test_kit::Report report = match.play();
    EXPECT_TRUE(report) << report;
    return static_cast<int>(match.server().value(match.server().actors().at(0), landed));
  }

  Step lands() const {
    return [this](Activation self) {
      self.apply(land);
      self.end();
    };
  }

  static Step after(double seconds, Step step) {
    return [seconds, then = std::move(step)](Activation self) { self.wait_delay(seconds, then); };
  }

  static Step synced(Step step) {
    return [then = std::move(step)](Activation self) { self.sync(then); };
  }

  Ability with_cooldown(double seconds) {
    return {.name = "cast",
            .cooldown = rules.effect({.name = "cooldown", .duration = seconds}),
            .run = [this](Activation self) {
              if (self.commit()) lands()(self);
            }};
  }

  Rulebook rules;
  AttributeId landed = rules.attribute({.name = "landed"});
  EffectId land = rules.effect({.name = "land", .modifiers = {{landed, Op::add, 1}}});
  std::vector<std::string> fail_on{"warning"};
  int pressed = 0;
};

constexpr Network kJittery{.latency = 0.05, .jitter = 0.03, .loss = 0};

TEST_F(Latency, EveryCastThatPredictsAfterADelayFinishesOnTheServer) {
  EXPECT_EQ(play({.name = "cast", .run = after(0.5, synced(lands()))}, kJittery, 110, 200), 200);
}

TEST_F(Latency, EveryPlainCastTimeFinishesOnTheServer) {
  land = rules.effect({.name = "land", .damage = true, .modifiers = {{landed, Op::add, 1}}});
  EXPECT_EQ(play({.name = "cast", .run = after(0.5, lands())}, kJittery, 110, 200), 200);
  EXPECT_EQ(play({.name = "cast", .run = after(0.21, after(0.01, after(0.01, lands())))}, kJittery, 60, 200),
            200);
}

TEST_F(Latency, ACooldownGivesAsManyCastsAtARoundTripOf200Ms) {
  const int at_once = play(with_cooldown(0.4), {.latency = 0, .jitter = 0, .loss = 0}, 60);
  EXPECT_EQ(at_once, 150);
  EXPECT_EQ(play(with_cooldown(0.4), {.latency = 0.1, .jitter = 0, .loss = 0}, 60), at_once);
  EXPECT_GE(play(with_cooldown(0.4), {.latency = 0.1, .jitter = 0.03, .loss = 0.05}, 60), at_once * 0.97);
}

TEST_F(Latency, ASharedCooldownByTagLosesNoCastEither) {
  const TagId busy = rules.tag("busy");
  const EffectId shared = rules.effect({.name = "shared", .duration = 0.4, .tags = {busy}});
  const Ability cast{.name = "cast", .blocked_by = {busy}, .run = [&](Activation self) {
                       self.apply(shared);
                       lands()(self);
                     }};
  EXPECT_EQ(play(cast, kJittery, 60), 150);
  EXPECT_EQ(pressed, 150);
}

class Pacing : public Duel {
 protected:
  // The server hears of the request `lag` seconds after the client has begun.
  void begin_cast(Ability ability, double seconds, double lag) {
    ability.run = [this, seconds](Activation self) {
      (self.server() != nullptr ? on_server : on_client) = self;
      self.wait_delay(seconds, [this](Activation waited) {
        if (waited.server() != nullptr) log.emplace_back("landed");
        waited.end();
      });
    };
    const AbilityId id = begin_with(ability);
    client().activate(hero, id);
    pass(lag);
    settle();
  }
};

TEST_F(Pacing, TheServerFinishesACastThatTheClientHasBeenThrough) {
  begin_cast({.name = "cast"}, 2, 2);
  EXPECT_EQ(client().running(hero), 0U);
  pass(1.9);
  EXPECT_THAT(log, IsEmpty());
  pass(0.1);
  EXPECT_THAT(log, ElementsAre("landed"));
}

TEST_F(Pacing, EveryStepLandsThoughTheyAllArriveTogether) {
  const auto pulse = [this](const Step& next) -> Step {
    return [this, next](Activation self) {
      self.wait_delay(0.25, [this, next](Activation waited) {
        waited.sync([this, next](Activation synced) { synced.apply(cost), next(synced); });
      });
    };
  };
  const AbilityId id = begin_with({.name = "pulses", .run = pulse(pulse(pulse(&Activation::end)))});
  client().activate(hero, id);
  for (int i = 0; i < 3; ++i) pass(0.25);
  for (int i = 0; i < 4; ++i) {
    settle();
    EXPECT_EQ(client().value(hero, mana), 70);
    pass(0.25);
  }
  EXPECT_EQ(server().value(hero, mana), 70);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Pacing, AnEndLongBeforeTheServersTimerStopsItAtOnce) {
  begin_cast({.name = "cast"}, 2, 0);
  on_client->end();
  settle();
  EXPECT_EQ(server().running(hero), 0U);
}

TEST_F(Pacing, ACancelStopsTheServerHoweverNearItsTimerIs) {
  begin_cast({.name = "cast"}, 0.1, 0);
  on_client->cancel();
  settle();
  pass(1);
  EXPECT_THAT(log, IsEmpty());
}

TEST_F(Pacing, CancellingABackswingKeepsTheHitThatTheClientHadReached) {
  const TagId attack = rules.tag("attack");
  const AbilityId dodge = rules.ability({.name = "dodge", .cancels = {attack}});
  const auto hit = [this](Activation self) {
    if (self.server() != nullptr) log.emplace_back("hit");
    self.wait_delay(0.1, [this](Activation) { log.emplace_back("recovered"); });
  };
  const AbilityId id = begin_with(
      {.name = "swing", .run = [hit](Activation self) { self.wait_delay(0.3, hit); }, .tags = {attack}});
  client().activate(hero, id);
  pass(0.3);
  client().activate(hero, dodge);
  for (int i = 0; i < 3; ++i) settle(), pass(0.3);
  EXPECT_THAT(log, ElementsAre("hit"));
  EXPECT_EQ(server().running(hero, dodge), 1U);
}

TEST_F(Pacing, AClientFinishesTheStepThatTheServersEndOvertook) {
  const auto last_step = [this](Activation self) { keeps_running()(self), self.end(); };
  const AbilityId id =
      begin_with({.name = "ult", .policy = NetPolicy::server_initiated, .run = [last_step](Activation self) {
                    self.wait_delay(0.3, last_step);
                  }});
  server().activate(hero, id);
  for (int i = 0; i < 2; ++i) pass(0.3), settle();
  EXPECT_THAT(log, ElementsAre("server", "client"));
}

TEST_F(Pacing, ACancelledSignalDoesNotCancelWhatOnlyTheServerMay) {
  const AbilityId id = begin_with({.name = "root",
                                   .run = [](Activation self) { self.wait_input_release({}); },
                                   .cancelled_by = Authority::server});
  const Key key = client().activate(hero, id).value;
  settle();
  forge({.kind = CallKind::data,
         .actor = hero,
         .ability = id,
         .activation = pack(key),
         .slot = Slot::input_released,
         .value = {.cancelled = true}});
  EXPECT_EQ(server().running(hero), 1U);
}

TEST_F(Pacing, ARequestBehindADecoyDoesNotStartItsCooldownEarly) {
  Ability cast = dash();
  cast.cooldown = rules.effect({.name = "short", .duration = 0.41});
  const AbilityId decoy = rules.ability(cast);
  cast.name = "strong";
  cast.cooldown = rules.effect({.name = "long", .duration = 0.44});
  const AbilityId strong = begin_with(cast);
  for (std::uint16_t key = 1; key <= 4; ++key)
    forge({.kind = CallKind::request,
           .actor = hero,
           .ability = key % 2 == 1 ? decoy : strong,
           .key = pack({key})});
  pass(0.45);
  EXPECT_GE(server().now() + server().cooldown_left(hero, strong), 0.88);
}

TEST_F(Pacing, AnEndLetsALoopRunOnlyTheStepThatItWasWaitingOn) {
  const Step tick = [&](Activation self) {
    if (self.server() != nullptr) log.emplace_back("tick");
    self.wait_delay(0.1, rules.find(self.ability())->run);
    if (self.client() != nullptr) on_client = self;
  };
  const AbilityId id = begin_with({.name = "channel", .run = tick});
  client().activate(hero, id);
  on_client->end();
  settle();
  for (int i = 0; i < 5; ++i) pass(0.1);
  EXPECT_THAT(log, ElementsAre("tick", "tick"));
  EXPECT_EQ(server().running(hero), 0U);
}

TEST_F(Pacing, AnAbilitySaysThatOnlyTheServerMayEndOrCancelIt) {
  begin_cast({.name = "cast", .ended_by = Authority::server, .cancelled_by = Authority::server}, 2, 0);
  on_client->cancel();
  client().cancel(hero);
  EXPECT_TRUE(on_client->is_active());
  forge({.kind = CallKind::end,
         .actor = hero,
         .ability = on_client->ability(),
         .activation = pack(on_client->key()),
         .cancelled = true});
  on_client->end();
  settle();
  pass(2);
  EXPECT_THAT(log, ElementsAre("landed"));
}

TEST_F(Pacing, ACheatingClientGainsNothingOverAMinute) {
  Ability cast = instant("cast", [this](Activation self) {
    if (self.commit()) log.emplace_back("cast");
  });
  cast.cooldown = rules.effect({.name = "cooldown", .duration = 0.4});
  const AbilityId id = begin_with(cast);
  for (std::uint16_t frame = 1; frame <= 3600; ++frame) {
    pass(1.0 / 60);
    forge({.kind = CallKind::request, .actor = hero, .ability = id, .key = pack({frame})});
  }
  EXPECT_EQ(log.size(), 150U);
}

TEST_F(Pacing, ARequestThatIsFarTooEarlyIsRefusedAtOnce) {
  Ability cast = dash();
  cast.cooldown = rules.effect({.name = "cooldown", .duration = 1});
  const AbilityId id = begin_with(cast);
  for (std::uint16_t key = 1; key <= 2; ++key)
    forge({.kind = CallKind::request, .actor = hero, .ability = id, .key = pack({key})});
  EXPECT_EQ(all<event::ActivationRefused>(server_source).at(0).reason.text(), "cooldown");
}

TEST_F(Pacing, AnEffectShorterThanTheRoundTripPlaysOnce) {
  const EffectId blink = rules.effect(
      {.name = "blink", .duration = 0.1, .modifiers = {{speed, Op::add, 1}}, .cues = {rules.cue("flash")}});
  const AbilityId id = begin_with(instant("cast", [&](Activation self) { self.apply(blink); }));
  client().activate(hero, id);
  pass(0.2);
  settle();
  EXPECT_EQ(server().value(hero, speed), 11);
  EXPECT_EQ(client().value(hero, speed), 10);
  // The two differ until the server's copy ends, and that is no divergence.
  for (Peer* peer : std::initializer_list<Peer*>{&server(), &client()})
    peer->observe(hero, std::vector<Reading>{{speed, peer->value(hero, speed)}}, "now");
  pass(0.1);
  settle();
  EXPECT_THAT(alice().cues, ElementsAre("flash added", "flash removed"));
  EXPECT_THAT(findings(), IsEmpty());
}

}  // namespace
}  // namespace hindsight::prediction

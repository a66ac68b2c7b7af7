#include "tests/test_kit/arena.hpp"

namespace hindsight::test_kit {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using AMatch = Arena;

TEST_F(AMatch, GivesTheSameEventsForTheSameSeed) {
  const auto trace_of = [&](std::uint64_t seed) {
    Match match(rules, scenario, seed);
    EXPECT_TRUE(match.play());
    std::string trace = match.trace();
    return std::pair(std::ranges::count(trace, '\n'), trace);
  };
  EXPECT_TRUE(trace_of(7) == trace_of(7));
  EXPECT_NE(trace_of(7).first, trace_of(8).first);
}

TEST_F(AMatch, TakesTheLatencyEachWayAndCountsWhatIsSent) {
  calm_down();
  Match match(rules, scenario);
  match.run_for(1);
  Player& alice = match.player(0);
  const Traffic before = alice.to_server();
  ASSERT_TRUE(alice.client().activate(alice.actor(), cast));
  while (match.server().running(alice.actor()) == 0 && match.now() < 2) match.step();
  EXPECT_NEAR(match.now(), 1.12, 0.021);
  while (alice.client().pending_keys() != 0 && match.now() < 2) match.step();
  EXPECT_NEAR(match.now(), 1.23, 0.031);

  EXPECT_GT(alice.to_server().packets, before.packets);
  EXPECT_GT(alice.to_server().bytes, match.player(1).to_server().bytes);
  const Traffic& down = alice.from_server();
  EXPECT_LT(down.largest_packet, down.bytes);
  EXPECT_GE(down.largest_packet * down.packets, down.bytes);
}

TEST_F(AMatch, GivesEachSideItsOwnHooks) {
  calm_down();
  std::vector<std::string> heard;
  scenario.server_settings = [&](Match& match) {
    const auto hear = [&](hp::ClientId client, std::string_view command) {
      if (client == match.player(1).id()) heard.emplace_back(command);
    };
    return hp::Settings{.hooks = {.on_command = hear}};
  };
  scenario.client_settings = [&](Match& match, std::size_t player) {
    const auto hear = [&, player](const hp::Verdict&) { heard.push_back(match.player(player).name()); };
    return hp::Settings{.hooks = {.on_verdict = hear}};
  };
  Match match(rules, scenario);
  match.run_for(1);
  Player& bob = match.player(1);
  std::ignore = bob.client().open_window("wave");
  ASSERT_TRUE(bob.client().activate(bob.actor(), dash));
  EXPECT_TRUE(match.finish());
  EXPECT_THAT(heard, testing::ElementsAre("wave", "bob"));
}

TEST_F(AMatch, CutsClientsOffAndBringsThemBack) {
  scenario.network.disconnect_every = 1;
  Match match(rules, scenario);
  int returns = 0;
  for (bool was_connected = true; match.now() < 10; match.step()) {
    const Player& alice = match.player(0);
    if (!alice.is_connected()) {
      ASSERT_EQ(alice.actor(), hp::ActorId::none);
    }
    if (!std::exchange(was_connected, alice.is_connected()) && was_connected) ++returns;
  }
  EXPECT_GT(returns, 2);
  const Report report = match.finish();
  EXPECT_TRUE(report) << report;
  EXPECT_THAT(match.trace(), HasSubstr("key_swept"));
}

TEST_F(AMatch, KeepsAClientOutForAsLongAsAskedOrUntilItSettles) {
  calm_down();
  Match match(rules, scenario);
  Player& alice = match.player(0);
  alice.disconnect(1);
  match.run_for(0.9);
  EXPECT_FALSE(alice.is_connected());
  match.run_for(0.5);
  EXPECT_NE(alice.actor(), hp::ActorId::none);
  alice.disconnect(hp::kForever);
  EXPECT_TRUE(match.finish());
  EXPECT_NE(alice.actor(), hp::ActorId::none);
}

TEST_F(AMatch, SettlesThoughStateChangesInEveryFrameAndAnEffectOutlastsIt) {
  const hp::AttributeId gold = rules.attribute({.name = "gold"});
  rules.effect({.name = "regeneration", .duration = 3600, .period = 0.01, .modifiers = {{gold, Op::add, 1}}});
  Match match(rules, scenario);
  const Report report = match.play();
  EXPECT_TRUE(report) << report;
  const hp::ActorId hero = match.player(0).actor();
  EXPECT_GT(match.server().value(hero, gold), 500);
  EXPECT_EQ(match.player(1).client().value(hero, gold), match.server().value(hero, gold));
}

TEST_F(AMatch, SettlesThoughAnActorIsHiddenFromAClient) {
  scenario.server_settings = [](Match&) {
    return hp::Settings{.hooks = {.can_see = [](hp::ClientId, hp::ActorId) { return false; }}};
  };
  Match match(rules, scenario);
  const Report report = match.play();
  EXPECT_TRUE(report) << report;
  EXPECT_EQ(match.player(0).client().actors().size(), 1U);
}

TEST_F(AMatch, InWhichNothingHappensIsNotClean) {
  EXPECT_THAT(Match(rules, {}).play().problems, is_one_saying("nothing was recorded"));
}

TEST_F(AMatch, FindsSidesThatDisagreeAtTheEnd) {
  calm_down();
  Match match(rules, scenario);
  match.run_for(1);
  // The packet is from a longer match, so the client takes its state for newer than any of this server's.
  hp::Server other(rules);
  const hp::ClientId id = other.connect("alice");
  const hp::ActorId hero = other.spawn("hero1", id);
  for (int i = 0; i < 1000; ++i) other.set_base(hero, mana, i % 2);
  std::vector<hp::Packet> packets;
  other.take_packets(id, packets);
  std::erase_if(packets, [](const hp::Packet& packet) { return hp::is_reliable(packet); });
  for (const hp::Packet& packet : packets) std::ignore = match.player(0).client().receive(packet);

  const Report report = match.finish();
  ASSERT_THAT(report.findings, Not(IsEmpty())) << report;
  EXPECT_EQ(report.findings[0].rule, "divergence");
  EXPECT_THAT(report.findings[0].text, HasSubstr("mana is 1 on the client and 100 on the server"));
}

TEST_F(AMatch, FailsIfAnAbilityNeverEndsUnlessItIsWoundDown) {
  rules.ability({.name = "cast", .run = [](hp::Activation) {}});
  scenario.network = {};
  const Report report = play(3);
  EXPECT_FALSE(report);
  EXPECT_THAT(report.problems, is_one_saying("did not settle within 60 s"));
  EXPECT_THAT(report.problems, is_one_saying("cast is still running for hero1 on the server"));
  EXPECT_EQ(report.seed, 3U);
  EXPECT_THAT(report.trace, HasSubstr("ability_started"));

  scenario.wind_down = [](Match& match) {
    for (std::size_t i = 0; i < match.players(); ++i)
      match.player(i).client().cancel(match.player(i).actor());
  };
  EXPECT_TRUE(play(3));
}

TEST_F(AMatch, FailsIfAPacketIsDropped) {
  scenario.server_settings = [](Match&) { return hp::Settings{.calls_per_second = 0.1, .call_burst = 2}; };
  const Report report = play();
  EXPECT_THAT(report.problems, testing::Contains(HasSubstr("the server dropped a packet from alice: flood")));
}

TEST_F(AMatch, NamesTheFieldThatIsOutOfRange) {
  const auto make = [&](const Scenario& bad) { return [this, bad] { const Match match(rules, bad); }; };
  EXPECT_THAT(make({.players = 0}), throws("Scenario::players is 0"));
  EXPECT_THAT(make({.network = {.latency = 50}}), throws("Network::latency, in seconds, is 50"));
  EXPECT_THAT(make({.network = {.loss = 1}}), throws("Network::loss is 1"));
  EXPECT_THAT(make({.frames_per_second = 0}), throws("Scenario::frames_per_second is 0"));
}

TEST_F(AMatch, RefusesCallsThatItCannotHonour) {
  Match match(rules, scenario);
  EXPECT_THAT([&] { match.player(2); }, throws("there is no player 2"));
  EXPECT_THAT([&] { match.run_for(hp::kForever); }, throws("cannot run for inf s"));
  EXPECT_THAT([&] { match.player(0).disconnect(-1); }, throws("alice cannot be disconnected for -1 s"));
  EXPECT_TRUE(match.finish());
  EXPECT_THAT([&] { match.step(); }, throws("Match::step was called after finish"));

  scenario.server_step = [](Match& own) { own.step(); };
  EXPECT_THAT([&] { return play(); }, throws("from one of the scenario's functions"));
  Verifier other;
  scenario.server_settings = [&](Match&) {
    return hp::Settings{.sink = &other.add_source({.name = "other"})};
  };
  EXPECT_THAT([&] { return play(); }, throws("the settings of server have a sink"));
}

}  // namespace
}  // namespace hindsight::test_kit

#include <gmock/gmock.h>

#include "replay/verify/match_verifier.hpp"
#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kConfirmedOnClient = R"(alice:
  activation_requested key=1
  activation_confirmed key=1
  source_stopped
)";

std::vector<std::string> with_servers(const std::string& script) {
  return fired(kConfirmedOnClient + script);
}

TEST(VerdictMismatch, SilenceCountsOnlyIfEveryServerIsWhole) {
  EXPECT_THAT(with_servers("server:\n source_stopped"), ElementsAre("verdict-mismatch 1"));
  EXPECT_THAT(with_servers(""), IsEmpty());
  EXPECT_THAT(with_servers("server:"), IsEmpty());
  EXPECT_THAT(with_servers("server:\n source_stopped\n server2: partial=true\n source_stopped"), IsEmpty());
  EXPECT_THAT(
      with_servers("server:\n source_stopped\n server2:\n activation_accepted key=1\n source_stopped"),
      IsEmpty());
}

TEST(VerdictMismatch, APartialServerIsNotCompared) {
  EXPECT_THAT(with_servers("server: partial=true\n activation_refused key=1"), IsEmpty());
}

TEST(VerdictMismatch, AVerdictThatWasLostDoesNotAnswerTheNextLap) {
  EXPECT_THAT(fired(R"(alice:
    activation_requested key=1
    key_swept key=1 outcome=rejected
    activation_requested key=16000
    activation_confirmed key=16000
    activation_requested key=32000
    activation_confirmed key=32000
    activation_requested key=1
    activation_confirmed key=1
    source_stopped
    server:
    activation_refused key=1
    activation_accepted key=16000
    activation_accepted key=32000
    activation_accepted key=1
    source_stopped)"),
              IsEmpty());
}

TEST(VerdictMismatch, TheSidesMayBeginOnEitherSideOfAWrap) {
  EXPECT_THAT(fired(R"(alice:
    window_opened key=32767
    activation_requested key=1
    activation_confirmed key=1
    activation_requested key=2
    activation_confirmed key=2
    source_stopped
    server:
    activation_accepted key=1
    activation_refused key=2
    source_stopped)"),
              ElementsAre("verdict-mismatch 2"));
}

TEST(VerdictMismatch, AServerThatMissedHalfALapIsNotBlamed) {
  EXPECT_THAT(fired(R"(alice:
    activation_requested key=1
    activation_confirmed key=1
    window_opened key=10000
    activation_requested key=20000
    activation_confirmed key=20000
    source_stopped
    server:
    activation_accepted key=1
    activation_accepted key=20000
    source_stopped)"),
              IsEmpty());
}

TEST(VerdictMismatch, AfterTheCounterRestartsVerdictsPairInOrder) {
  EXPECT_THAT(fired(R"(alice:
    activation_requested key=1
    activation_rejected key=1
    window_opened key=1
    activation_requested key=1
    activation_rejected key=1
    server:
    activation_refused key=1
    activation_accepted key=1)"),
              ElementsAre("verdict-mismatch 1"));
}

TEST(SilentMisprediction, ACutOffClientMayStillBeAboutToHearNo) {
  const std::string client = R"(server:
    source_stopped
    alice:
    effect_applied handle=1 effect=cost origin=predicted key=1
    key_caught_up key=1
    effect_removed handle=1 cause=rollback
  )";
  EXPECT_THAT(fired(client), IsEmpty());
  EXPECT_THAT(fired(client + "source_stopped"), ElementsAre("silent-misprediction 1"));
  EXPECT_THAT(fired(client + "key_swept key=1 outcome=rejected\n source_stopped"), IsEmpty());
}

// A client predicts a step of dash under key 2, which the server never applies. It is read first, and then
// last.
std::vector<std::string> fired_for_step(const std::string& verdict, const std::string& on_server) {
  const std::string client = "activation_requested key=1\n" + verdict + R"( key=1
    data_sent activation=1 key=2 slot=sync
    effect_applied handle=1 effect=pulse origin=predicted key=2
    key_caught_up key=2
    effect_removed handle=1 cause=rollback
    source_stopped
  )";
  const auto with_client = [&](const std::string& name) {
    std::string server = on_server;
    for (std::size_t at = 0; (at = server.find('@', at)) != std::string::npos;)
      server.replace(at, 1, "client=" + name);
    return fired(name + ":\n" + client + "server:\n" + server + "\n source_stopped");
  };
  std::vector<std::string> found = with_client("alice");
  EXPECT_EQ(found, with_client("zoe"));
  return found;
}

TEST(SilentMisprediction, ExcusesAStepThatTheServersRefusalOrCancelCutOff) {
  const std::string started = "activation_accepted key=1 @\n ability_started key=1 @\n";
  const std::string received = "data_received activation=1 key=2 slot=sync @\n";
  const std::string cancelled = "ability_ended key=1 cancelled=true @\n";
  EXPECT_THAT(fired_for_step("activation_rejected", "activation_refused key=1 @"), IsEmpty());
  EXPECT_THAT(fired_for_step("activation_confirmed", started + cancelled), IsEmpty());
  EXPECT_THAT(fired_for_step("activation_confirmed", started + received + cancelled), IsEmpty());
  EXPECT_THAT(fired_for_step("activation_confirmed", started + cancelled + received), IsEmpty());
}

TEST(SilentMisprediction, StillFiresForAStepThatTheServerRanOrHadNoCauseToSkip) {
  const std::string started = "activation_accepted key=1 @\n ability_started key=1 @\n";
  const std::string used =
      "data_received activation=1 key=2 slot=sync @\n data_delivered activation=1 slot=sync @\n";
  for (const std::string& rest :
       {used + "ability_ended key=1 cancelled=true @", std::string("ability_ended key=1 @"),
        std::string("ability_ended key=1 cancelled=true remote=true @")}) {
    EXPECT_THAT(fired_for_step("activation_confirmed", started + rest), ElementsAre("silent-misprediction 2"))
        << rest;
  }
}

TEST(SilentMisprediction, StillExcusesAStepOnceItsCancelIsForgotten) {
  std::string client = "alice:\n";
  std::string server = "server:\n";
  for (int key = 1; key < 10'000; key += 2) {
    client += fmt::format(R"(activation_requested key={0}
      data_sent activation={0} key={1} slot=sync
      effect_applied handle={1} effect=pulse origin=predicted key={1}
      activation_rejected key={0}
      key_caught_up key={1}
      effect_removed handle={1} cause=rollback
    )",
                          key, key + 1);
    server += fmt::format("activation_refused key={}\n", key);
  }
  EXPECT_THAT(fired(client + "source_stopped\n" + server + "source_stopped"), IsEmpty());
}

TEST(Divergence, AClientWithSomethingPendingIsNotCompared) {
  const std::string server = "server:\n state_observed attributes={\"mana\":90} sync=a\n alice:\n";
  const std::string observed = "state_observed attributes={\"mana\":80} sync=a\n";
  EXPECT_THAT(fired(server + observed), ElementsAre("divergence"));
  EXPECT_THAT(fired(server + "activation_requested key=1\n" + observed), IsEmpty());
}

TEST(Divergence, ALabelThatIsUsedAgainPairsInOrder) {
  const std::string rounds = R"(
    state_observed attributes={"mana":90} sync=round
    state_observed attributes={"mana":80} sync=round
  )";
  EXPECT_THAT(fired("server:" + rounds + "alice:" + rounds), IsEmpty());
}

TEST(LiveVerification, AFindingComesOutAsSoonAsItIsCertain) {
  const Scene scene =
      Scene::of(kConfirmedOnClient + std::string("server:\n activation_refused key=1\n source_stopped"));
  std::vector<Finding> findings;
  MatchVerifier verifier("default", {}, [&](Finding finding) { findings.push_back(std::move(finding)); });
  for (const Event& event : scene.sources.at("alice")) verifier.feed(scene.names->intern("alice"), event);

  const Name server = scene.names->intern("server");
  verifier.feed(server, scene.sources.at("server")[0]);
  EXPECT_THAT(findings, IsEmpty());
  verifier.feed(server, scene.sources.at("server")[1]);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].id(), findings_of(scene).at(0).id());

  verifier.feed(server, scene.sources.at("server")[1]);
  verifier.feed(server, scene.sources.at("server")[2]);
  EXPECT_EQ(verifier.finish().at(1).events, 3U);
  EXPECT_EQ(findings.size(), 1U);
}

TEST(Ahead, AnObservationIsNotComparedWithTheOtherSidesAndIsListedAsUnchecked) {
  const auto play = [](const std::string& on_client, const std::string& on_server) {
    return "alice:\n state_observed sync=a attributes={\"mana\":1} " + on_client +
           "\n server:\n state_observed sync=a attributes={\"mana\":2} " + on_server;
  };
  const std::string unchecked = " observed a sync label while keys were in flight: divergence";
  EXPECT_THAT(fired(play("", "")), testing::ElementsAre("divergence"));
  EXPECT_THAT(fired(play("ahead=true", "")), testing::IsEmpty());
  EXPECT_THAT(skipped_in(play("ahead=true", "")), testing::Contains("alice" + unchecked));
  EXPECT_THAT(fired(play("", "ahead=true")), testing::IsEmpty());
  EXPECT_THAT(skipped_in(play("", "ahead=true")), testing::Contains("server" + unchecked));
}

TEST(Ahead, AnObservationMustStillAgreeWithItsOwnEvents) {
  EXPECT_THAT(fired(R"(alice:
    attribute_changed attribute=mana base=5
    state_observed attributes={"mana":1} ahead=true)"),
              testing::ElementsAre("state-mismatch"));
}

}  // namespace
}  // namespace hindsight::replay

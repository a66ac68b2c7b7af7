#include <fmt/format.h>
#include <gmock/gmock.h>

#include "replay/print/verify_output.hpp"
#include "replay/verify/verify.hpp"
#include "tests/replay/support/scene_match.hpp"

// Several plays under one match's name.
namespace hindsight::replay {
namespace {

// The server names its client only after both have observed.
std::string play_of(int play, int on_client, int on_server) {
  return fmt::format(R"(
    alice~{0}:
      state_observed attributes={{"mana":{1}}} sync=round
      source_stopped
    server~{0}:
      state_observed attributes={{"mana":{2}}} sync=round
      world_ended client=alice~{0}
      source_stopped
  )",
                     play, on_client, on_server);
}

TEST(Plays, AClientIsComparedOnlyWithAServerThatNamesIt) {
  const Scene scene = Scene::of(play_of(1, 10, 10) + play_of(2, 20, 25) + play_of(3, 30, 30));
  const VerifyReport report = verify(Scenes(scene), {});
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].source, "alice~2");
  EXPECT_THAT(report.findings[0].message, testing::HasSubstr("20 on the client and 25 on the server"));
}

TEST(Plays, AClientThatNoneOfSeveralServersNamesIsReportedAsNotCompared) {
  const Scene scene = Scene::of(play_of(1, 10, 10) + play_of(2, 20, 20) +
                                "bob:\n state_observed attributes={\"mana\":5} sync=round\n source_stopped");
  const VerifyReport report = verify(Scenes(scene), {});
  EXPECT_THAT(report.findings, testing::IsEmpty());
  EXPECT_THAT(unchecked_text(report),
              testing::HasSubstr("bob observed a sync label, and none of the match's servers names it"));
}

TEST(Plays, ADifferenceFromALoneServerThatNeverNamesTheClientIsToldAfterTheTimeout) {
  const Scene scene = Scene::of(R"(
    server:
      state_observed attributes={"mana":1} sync=a
    alice:
      state_observed attributes={"mana":2} sync=a
      state_observed attributes={"mana":2} sync=b time=4
      state_observed attributes={"mana":2} sync=c time=6)");
  std::vector<Seq> told_at;
  Seq fed = 0;
  MatchVerifier verifier("m", {}, [&](const Finding&) { told_at.push_back(fed); });
  for (const char* source : {"server", "alice"}) {
    for (const Event& event : scene.sources.at(source)) {
      fed = event.seq;
      verifier.feed(scene.names->intern(source), event);
    }
  }
  EXPECT_THAT(told_at, testing::ElementsAre(4));
}

TEST(Plays, ALabelThatWrapsIsNotComparedWithASideThatHasFallenSilent) {
  for (const bool server_is_short : {false, true}) {
    std::string script;
    for (const bool is_server : {false, true}) {
      script += is_server ? "server:\n" : "alice:\n";
      for (int frame = 0; frame < (is_server == server_is_short ? 10 : 20'010); ++frame)
        script += fmt::format("state_observed attributes={{\"x\":{}}} sync=f{}\n", frame, frame % 20'000);
    }
    EXPECT_THAT(verify(Scenes(Scene::of(script)), {}).findings, testing::IsEmpty());
  }
}

}  // namespace
}  // namespace hindsight::replay

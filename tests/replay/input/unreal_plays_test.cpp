#include "tests/replay/input/unreal_writing.hpp"

namespace hindsight::replay {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST_F(UnrealLog, TheEndOfAWorldVoidsItsKeysAndLetsThemStartAgain) {
  for (const char* line :
       {"LogWorld: BeginTearingDown for /Game/Maps/Yard", "LogLoad: LoadMap: /Game/Maps/Yard",
        "LogWorld: SeamlessTravel to: /Game/Maps/Yard"}) {
    log.clear();
    play_on(1);
    activated("Hero", "GA_Dash", "[4/0]");
    print(line);
    frame += 1000;
    play_on(5);
    print(line);
    play_on(1);
    EXPECT_THAT(report().findings, IsEmpty()) << line;
  }
}

TEST_F(UnrealLog, ALineThatOnlyMentionsAMapEndsNoWorld) {
  play_on(1);
  activated("Hero", "GA_Dash", "[4/0]");
  print("LogLoad: Took 0.2 seconds to LoadMap(/Game/Maps/Yard)");
  print("LogWorld: UWorld::CleanupWorld for World_3, bSessionEnded=true");
  print("LogTemp: SeamlessTravel is on");
  play_on(5);
  EXPECT_EQ(report().counts.at("unresolved-key"), 1);
}

TEST_F(UnrealLog, KeysThatStartAgainWithNoLineBetweenAreNotAnsweredTwice) {
  play_on(1);
  play_on(1);
  EXPECT_THAT(report().findings, IsEmpty());
  EXPECT_EQ(report().confirmed(), 6);
}

TEST_F(UnrealLog, AKeyWaitsUntilTheLastLineOfAnyCategoryInItsWorld) {
  activated("Hero", "GA_Shoot", "[1/0]");
  confirmed("GA_Shoot", "[1/0]");
  activated("Hero", "GA_Dash", "[2/0]");
  activated("Hero", "GA_Shoot", "[3/0]");
  confirmed("GA_Shoot", "[3/0]");
  EXPECT_THAT(report().findings, IsEmpty());
  frame += 600;
  print("LogAudio: Display: still here");
  EXPECT_EQ(report().counts.at("unresolved-key"), 1);
  print("LogWorld: BeginTearingDown for /Game/Maps/Yard");
  EXPECT_EQ(report().counts.at("unresolved-key"), 1);
}

TEST_F(UnrealLog, TheLastFrameCountsThoughItHoldsAnAbilityLine) {
  say("Verbose: Something of no interest");
  activated("Hero", "GA_Shoot", "[1/0]");
  activated("Hero", "GA_Shoot", "[2/0]");
  confirmed("GA_Shoot", "[2/0]");
  frame += 600;
  activated("Hero", "GA_Shoot", "[3/0]");
  EXPECT_EQ(report().counts.at("unresolved-key"), 1);
  confirmed("GA_Shoot", "[3/0]");
  EXPECT_EQ(report().counts.at("unresolved-key"), 1);
}

TEST_F(UnrealLog, ARequestInTheLastFrameLeavesTheLogOpen) {
  play_on(1);
  activated("Hero", "GA_Dash", "[4/0]");
  EXPECT_THAT(read(log), Not(HasSubstr("source_stopped")));
}

TEST_F(UnrealLog, AnAbilityThatBorrowsAKeyAsksForNothing) {
  play_on(1);
  activated("Hero", "GA_Kick", "[4/0]");
  activated("Hero", "GA_Dash", "[4/0]");
  activated("Hero", "GA_Glow", "[4/0]");
  confirmed("GA_Dash", "[4/0]");
  frame += 30;
  activated("Hero", "GA_Kick", "[4/0]");
  activated("Hero", "GA_Kick", "[5/4]");
  say("Verbose: FReplicatedPredictionKeyItem::OnRep [5/0]");
  play_on(6);
  EXPECT_THAT(report().findings, IsEmpty());
  EXPECT_THAT(read(log), AllOf(ContainsRegex("requested[^\n]*GA_Dash"),
                               Not(ContainsRegex("requested[^\n]*GA_(Kick|Glow)"))));
}

TEST_F(UnrealLog, OfAbilitiesThatShareAnUnansweredKeyTheOuterOneAsked) {
  play_on(1);
  activated("Hero", "GA_Kick", "[4/0]");
  activated("Hero", "GA_Dash", "[4/0]");
  play_on(5);
  EXPECT_EQ(report().counts.at("unresolved-key"), 1);
  EXPECT_THAT(read(log), Not(ContainsRegex("requested[^\n]*GA_Kick")));
}

TEST_F(UnrealLog, NothingRestsOnAGuessedSideAndTheUserIsTold) {
  say("Verbose: Something of no interest");
  activated("Hero", "GA_Dash", "[1/0]");
  frame += 600;
  activated("Hero", "GA_Dash", "[2/0]");
  EXPECT_THAT(report().findings, IsEmpty());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("--side")));
  options.side = Role::client;
  EXPECT_EQ(report().counts.at("no-answer"), 1);
}

TEST_F(UnrealLog, ALineThatOnlyAServerPrintsDecidesTheSide) {
  for (const char* line :
       {"LogNet: Join request: /Game/Maps/Yard?Name=a", "LogGameplayEffects: Verbose: Added GE: GE_A"}) {
    log.clear();
    print(line);
    say("Verbose: Something of no interest");
    activated("Hero", "GA_Dash", "[1/0]");
    EXPECT_THAT(read(log), AllOf(HasSubstr(R"("role":"server","profile":"unreal5")"),
                                 Not(HasSubstr(R"("source":"client")"))));
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(UnrealLog, AClientThatLaterPlaysAloneIsNotLeftWaiting) {
  play_on(1);
  print("LogLoad: LoadMap: /Game/Maps/Training");
  activated("Hero", "GA_Dash", "[4/0]");
  frame += 600;
  activated("Hero", "GA_Dash", "[5/0]");
  EXPECT_THAT(report().findings, IsEmpty());
  print("LogNet: Welcomed by server (Level: /Game/Maps/Yard)");
  print("LogLoad: LoadMap: 10.0.0.1/Game/Maps/Yard");
  activated("Hero", "GA_Dash", "[6/0]");
  frame += 600;
  activated("Hero", "GA_Dash", "[7/0]");
  EXPECT_EQ(report().counts.at("no-answer"), 1);
}

TEST_F(UnrealLog, AHostNamedLikeTheClientsOwnActorIsNoClient) {
  activated("Hero", "GA_Shoot", "[1/0]");
  frame += 3;
  activated("Hero_1", "GA_Shoot", "[1/0]");
  confirmed("GA_Shoot", "[1/0]");
  activated("Hero", "GA_Dash", "[2/0]");
  play_on(3);
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(UnrealLog, AWarningThatMentionsAKeyIsNoCatchUp) {
  say("Warning: FReplicatedPredictionKeyItem::OnRep received Server Initiated Key [Srv: 9] (which stomped a "
      "key)");
  EXPECT_THAT(read(log), AllOf(HasSubstr("server_key_received"), Not(HasSubstr("key_caught_up"))));
}

}  // namespace
}  // namespace hindsight::replay

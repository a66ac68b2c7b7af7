#include <fmt/format.h>

#include <set>

#include "tests/replay/input/unreal_writing.hpp"

namespace hindsight::replay {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(UnrealLog, ReadsTheSameUnderAnyEncodingAndInOldSpellings) {
  play_on(1);
  const std::string expected = read(log);
  EXPECT_THAT(expected, HasSubstr(R"("type":"activation_confirmed","ability":"GA_Shoot","key":3)"));
  const std::u16string wide(log.begin(), log.end());
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + log, utf16_bytes(u"\uFEFF" + wide, false), replaced(log, "\r", ""),
        std::string("LogTemp: a\0\n", 12) + log, replaced(log, "System: ", "System:"),
        replaced(log, "]Log", "][Thread 7] Log"),
        "LogTemp: caf\xE9 " + std::string(3 << 20, 'x') + "\n" + log}) {
    EXPECT_EQ(read(saved), expected);
  }
}

TEST_F(UnrealLog, ARequestFromBeforeItTurnedVerboseIsNotLeftWaiting) {
  activated("Hero", "GA_Dash", "[1/0]");
  play_on(2);
  EXPECT_EQ(report().errors(), 0);
  activated("Hero", "GA_Dash", "[5/0]");
  play_on(6);
  EXPECT_EQ(report().counts.at("unresolved-key"), 1);
}

TEST_F(UnrealLog, AListenServersOwnPlayerHasNoClientSide) {
  play_on(1);
  activated("Host", "GA_Dash", "[4/0]");
  say("Server: ReplicatePredictionKey [3/0]");
  play_on(5);
  EXPECT_EQ(report().errors(), 0);
  EXPECT_THAT(read(log),
              testing::ContainsRegex("\"source\":\"server\"[^\n]*ability_started\",\"actor\":\"Host"));
}

TEST_F(UnrealLog, AnOldServerKeyAndAGoneAbilityAreNoSecondVerdicts) {
  play_on(1);
  confirmed("GA_Roar", "[3/0]");
  activated("Hero", "GA_Dash", "[4/0]");
  confirmed("GA_Dash", "[4/0]");
  say("Verbose: Ability Default__GA_Dash_C was confirmed by server but no longer exists on client "
      "(replication key: 4");
  EXPECT_EQ(report().errors(), 0);
  EXPECT_EQ(report().confirmed(), 5);
  confirmed("GA_Dash", "[4/0]");
  EXPECT_EQ(report().counts.at("double-verdict"), 1);
}

TEST_F(UnrealLog, AParentComesBeforeItsChildAndAStartBeforeItsEnd) {
  say("Hero: Ended [3] GA_Slam_C_0. Level: 1. WasCancelled: 1.");
  activated("Hero", "GA_Slam", "[1/32767]");
  activated("Hero", "GA_Leap", "[32767/0]");
  EXPECT_THAT(read(log),
              testing::ContainsRegex(
                  "started[^\n]*GA_Leap.*started[^\n]*GA_Slam.*ended[^\n]*GA_Slam\",\"key\":1,\"cancelled"));
}

TEST_F(UnrealLog, EachRefusalGivesItsReason) {
  for (const char* subject :
       {"ability with invalid SpecHandle!", "unconfigured spec ability!",
        "Default__GA_A_C due to security policy violation.",
        "Default__GA_A_C with PredictionKey [9/0]. InternalTryActivateAbility failed: Fail.Cost"}) {
    say(std::string("Display: InternalServerTryActiveAbility. Rejecting ClientActivation of ") + subject);
  }
  EXPECT_THAT(
      read(log),
      testing::ContainsRegex(
          R"(invalid handle.*unconfigured ability.*GA_A","reason":"security policy.*"key":9,"reason":"Fail.Cost")"));
}

TEST_F(UnrealLog, EachEngineWarningIsAFindingOfItsOwn) {
  for (const char* warning :
       {"Passed PredictionKey 3 in Delegate map while OnRep'ing [40/0]",
        "No key based off PredictionKey 4 was communicated to the server",
        "Ability GA_A caught up to PredictionKey 5 but instance is still active and in predicting state.",
        "Ability GA_A is overriding pending replicated target data.",
        "Can't activate LocalOnly ability GA_A when not local!",
        "Ability GA_A is InstancedPerExecution and Replicated",
        "RemoveActiveGameplayEffect called without Authority when attempting to remove None.",
        "FReplicatedPredictionKeyItem::OnRep received Server Initiated Key [Srv: 9]",
        "Replicating Server Initiated PredictionKey [Srv: 9]"}) {
    say(std::string("Warning: ") + warning);
  }
  std::set<std::string> messages;
  for (const Finding& finding : report().findings) messages.insert(finding.message);
  EXPECT_EQ(messages.size(), 9);
  EXPECT_THAT(warnings, testing::ElementsAre(
                            testing::ContainsRegex("warnings \\(9\\).*-LogCmds.*-FullStdOutLogOutput")));
}

TEST_F(UnrealLog, TheSideCanBeGivenAndLogsJoined) {
  activated("Hero", "GA_Dash", "[1/0]");
  EXPECT_THAT(read(log), HasSubstr(R"({"match":"1","source":"client")"));
  options.as_match = "both";
  EXPECT_THAT(read_paths(save({log, log})), HasSubstr(R"({"match":"both","source":"client-2")"));
  options.side = Role::server;
  EXPECT_THAT(read(log),
              testing::AllOf(HasSubstr("activation_accepted"), Not(HasSubstr("activation_requested"))));
}

TEST_F(UnrealLog, OneWithNoAbilityLinesSaysSo) {
  EXPECT_THAT(read("[0001.00][  1]LogInit: Display: Starting\n"), HasSubstr("no ability lines"));
}

}  // namespace
}  // namespace hindsight::replay

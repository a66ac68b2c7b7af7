#include <fmt/format.h>

#include <array>
#include <sstream>
#include <utility>

#include "tests/replay/input/unreal_writing.hpp"

namespace hindsight::replay {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Three lines in the given form, over midnight and four seconds apart. In the form, <text> stands for the
// category and message, <stamp> for the engine's usual prefix, and the rest for parts of the time.
std::string log_in_form(const std::string& form) {
  constexpr std::array kTexts{
      "LogInit: Display: Starting",
      "LogAbilitySystem: Hero: Activated [3] GA_Dash_C_0. Level: 1. PredictionKey: [1/0].",
      "LogAbilitySystem: Display: ClientActivateAbilityFailed_Implementation. PredictionKey :1 Ability: "
      "Default__GA_Dash_C"};
  constexpr std::array kClocks{"23:59:54", "23:59:58", "00:00:02"};
  std::string log;
  for (std::size_t at = 0; at < kTexts.size(); ++at) {
    std::string line = replaced(form, "<stamp>", "[2026.01.<day>-<dots>:000][<frame>]");
    line = replaced(line, "<iso>", "2026-01-<day>T<clock>.000000000Z");
    line = replaced(replaced(line, "<day>", at == 2 ? "06" : "05"), "<clock>", kClocks[at]);
    line = replaced(replaced(line, "<dots>", replaced(kClocks[at], ":", ".")), "<frame>",
                    fmt::format("{:3}", 240 * at));
    line = replaced(replaced(line, "<unix>", std::to_string(1767657594 + 4 * at)), "<seconds>",
                    std::to_string(4 * at));
    log += replaced(line, "<text>", kTexts[at]) + "\n";
  }
  return log;
}

TEST_F(Reading, TheEnginesLineAndItsTimeAreFoundInsideAnything) {
  for (const char* form : {
           "<stamp><text>",
           "    \t<stamp><text>",
           "game-1  | <stamp><text>",
           "\x1B[36mgame-1  |\x1B[0m \x1B[1;33m<stamp><text>\x1B[0m\x1B[K",
           "#033[0m<stamp><text>#033[0m",
           "[pod/game-7d9/server] <iso> <stamp><text>",
           "[pod/game-7d9/server] <iso> <text>",
           "<iso> stdout F <text>",
           "Jan  5 <clock> host Game[812]: <text>",
           "Jan  5 12:00:00 host LogShipper: <stamp><text>",
           "<unix>.000000 host Game[812]: <text>",
           "[  <seconds>.000000] host Game[812]: <text>",
           "01-05 <clock>.000  1234  5678 D UE      : <text>",
           "D/UE4     ( 1234): <stamp><text>",
           "1><stamp><text>",
           "{launcher} [v1.2] <stamp><text>",
           R"({app="game"} <stamp><text>)",
           R"({"app":"game"} <stamp><text>)",
           R"([{"app":"game"}] <stamp><text>)",
           R"({app="game"} {"time":"<iso>","message":"<text>"})",
           "{\n \"time\": \"<iso>\",\n \"message\": \"<text>\"\n}",
           "[1.2] <iso> <text>",
           "[2026-01-05 01:00:00] [info] <stamp><text>",
           "[2020.01.01-00.00.00:000][  7]LogPlayLevel: UAT: <stamp><text>",
           "2026/01/<day> <clock> <text>",
           "2026-01-<day> <clock>,000 +0100 INFO <text>",
           R"(time=<iso> level=info msg="<text>")",
           R"("<iso>","game","<text>")",
           "[2026.01.<day>-<dots>:000 UTC][<frame>]<text>",
           "[2026.01.<day>-<dots>:000+01:00][<frame>]<text>",
           "[2026.01.<day>-<dots>:000][UTC][<frame>][Game Thread] <text>",
           "[2026.01.<day>-<dots>:000][0000.00][<frame>]<text>",
           "[000<seconds>.00][<frame>]<text>",
           "[<clock>:00][<frame>]<text>",
           "[<clock>;00][<frame>]<text>",
           R"({"log":"\u001b[0m<stamp><text>\u001b[0m\r\n","stream":"stdout","time":"2020-01-01T00:00:00Z"})",
           R"({"log":"<text>\n","stream":"stdout","time":"<iso>"})",
           R"({ "time": <unix>000, "message": "a \"quoted\" C:\\path\n<text>" })",
           R"({"__REALTIME_TIMESTAMP":"<unix>000000","MESSAGE":"<text>"})",
           R"({"@timestamp":"<iso>","source":"stdout","type":"container","message":"<text>"})",
           R"({"ts":<unix>.0,"line":"<text>"})",
           R"({"log":"{\"time\":\"<iso>\",\"message\":\"<text>\"}\n"})",
           R"(game-1  | {"time":"<iso>","message":"<text>","format":"{_channel}: x"})",
       }) {
    EXPECT_THAT(
        read(log_in_form(form)),
        AllOf(ContainsRegex(
                  R"("time":4,"type":"activation_requested","actor":"Hero","ability":"GA_Dash","key":1)"),
              HasSubstr(R"("time":8,"type":"activation_rejected","ability":"GA_Dash","key":1})")))
        << form;
  }
}

TEST_F(Reading, AnArrayOfRecordsReadsAsItsLinesDo) {
  const std::string lines = log_in_form(R"({"message":"<text>","time":"<iso>"})");
  const std::string expected = read(lines);
  const std::string array = "[" + replaced(lines, "}\n{", "},{") + "]";
  // The filler carries the records over the end of what is read at first.
  const std::string filler =
      R"([{"message":"starting"},{"message":")" + std::string(300'000, 'x') + "\"},null,";
  for (const std::string& saved :
       {array, replaced(array, "},{", "},\n{"),
        replaced(replaced(array, "{", "\r\n {\r\n  "), "\",", "\",\r\n  "), filler + array.substr(1),
        array.substr(0, array.size() - 1) + R"(,{"mess)"})
    EXPECT_EQ(read(saved), expected) << saved.substr(0, 200);
}

TEST_F(Reading, ALogWithNoTimesKeepsItsClockAtZero) {
  for (const char* form : {"<text>", "[1.2] game[12]: <text>", R"({"message":"<text>"})"})
    EXPECT_THAT(read(log_in_form(form)), HasSubstr(R"("time":0,"type":"activation_rejected")")) << form;
}

TEST_F(Reading, AnOffsetMovesTheDateToUtc) {
  EXPECT_THAT(read(log_in_form("[2026.01.<day>-<dots>:000+01:00][<frame>]<text>")),
              HasSubstr(R"("wall_time":"2026-01-05T22:59:58.000Z")"));
}

TEST_F(Reading, TheClockDoesNotJumpWhereTheEnginesOwnTimesBegin) {
  const std::string early = "2026-01-05T18:59:53Z LogInit: Display: Before the times are on\n";
  EXPECT_THAT(read(early + log_in_form("2026-01-05T18:59:54Z <stamp><text>")),
              HasSubstr(R"("time":9,"type":"activation_rejected")"));
}

TEST_F(Reading, ALineThatQuotesAnotherIsNotThatLine) {
  for (const char* form : {"<stamp>LogTemp: saw <text>", "LogInit: Display: <text>",
                           R"(<stamp>LogHttp: sent {"message":"<text>"})"})
    EXPECT_THAT(read(log_in_form(form)), HasSubstr("no ability lines")) << form;
}

TEST_F(Reading, ATraceThatQuotesTheEngineIsStillATrace) {
  const std::string trace = R"({"source":"a","type":"note","text":"LogInit: x","message":"LogInit: y"})";
  const std::string array = "[\n" + trace + ",\n" + trace + "]";
  for (const std::string& saved : {trace, replaced(replaced(trace, "{", "{\n"), ",", ",\n"), array})
    EXPECT_THAT(read(saved), HasSubstr(R"("type":"note","text":"LogInit: x")")) << saved;
  EXPECT_THAT(read(R"({"source":"a","message":"hello"})"), HasSubstr("\"type\" is missing"));
}

TEST_F(UnrealLog, ProcessesThatACollectorMixedAreReadApart) {
  std::string mixed;
  for (int key = 1; key <= 3; ++key) {
    for (const int client : {1, 2}) {
      frame = 20 * key + 30 * client;
      activated("Hero", "GA_Dash", fmt::format("[{}/0]", key));
      confirmed("GA_Dash", fmt::format("[{}/0]", key));
      mixed += replaced("\n" + std::exchange(log, ""), "\n[", fmt::format("\nclient-{} | [", client));
    }
  }
  log = mixed;
  EXPECT_THAT(read(log), AllOf(HasSubstr(R"("source":"client-2")"), Not(HasSubstr("world_ended"))));
  EXPECT_EQ(report().confirmed(), 6);
  EXPECT_THAT(notes, testing::Contains(HasSubstr("2 processes")));
}

TEST_F(Reading, ProcessesThatEachStartAreReadApartWhateverTheirLevelsAndFormats) {
  std::string mixed;
  for (const auto& [level, text] :
       {std::pair("Information", "LogInit: Display: Running engine for game: Yard"),
        {"Debug", "LogAbilitySystem: Verbose: FReplicatedPredictionKeyItem::OnRep [0/0]"},
        {"Information", "LogAbilitySystem: Hero: Activated [3] GA_Dash_C_0. Level: 1. PredictionKey: [1/0]."},
        {"Debug",
         "LogAbilitySystem: Verbose: Hero: Server Confirmed [3] GA_Dash_C_0. PredictionKey: [1/0]"}}) {
    for (const char* pod : {"a", "b"})
      mixed += fmt::format(R"({0} | {{"level":"{1}","message":"{2}","format":"{2}"}})"
                           "\n",
                           pod, level, text);
  }
  EXPECT_THAT(read(mixed),
              ContainsRegex(R"("client","seq":4[^}]*confirmed.*"client-2","seq":4[^}]*confirmed)"));
}

// Puts each line of the log after each of the prefixes.
std::string under_each(const std::string& log, const std::vector<std::string>& prefixes) {
  std::string mixed;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    for (const std::string& prefix : prefixes) mixed += prefix + line + "\n";
  }
  return mixed;
}

TEST_F(UnrealLog, ClientsThatUseTheSameKeysAreReadApart) {
  play_on(1);
  log = under_each(log, {"c1 | ", "c2 | "});
  EXPECT_THAT(report().findings, testing::IsEmpty());
  EXPECT_EQ(report().confirmed(), 6);
  EXPECT_THAT(notes, testing::Contains(HasSubstr("2 processes")));
}

TEST_F(UnrealLog, ClientsThatEachConnectAreReadApart) {
  std::string mixed;
  for (const int client : {1, 2}) {
    print("LogNet: Welcomed by server (Level: /Game/Maps/Yard)");
    play_on(10 * client);
    mixed += under_each(std::exchange(log, ""), {fmt::format("c{} | ", client)});
  }
  EXPECT_THAT(read(mixed), HasSubstr(R"("source":"client-2")"));
}

TEST_F(UnrealLog, WordsThatPartRequestsFromTheirVerdictsAreNoProcesses) {
  play_on(1);
  play_on(1);
  std::string tagged;
  std::istringstream lines(log);
  int count = 0;
  for (std::string line; std::getline(lines, line);)
    tagged += fmt::format("worker-{} {}\n", count++ % 4, line);
  EXPECT_EQ(read(tagged), read(log));
}

TEST_F(UnrealLog, LinesThatWereCollectedTwiceCountOnce) {
  play_on(1);
  const std::string expected = read(log);
  EXPECT_EQ(read(under_each(log, {"", ""})), expected);
  EXPECT_THAT(notes, testing::ElementsAre(HasSubstr("has its lines twice")));
  std::string in_blocks;
  std::istringstream lines(log);
  for (std::string request, verdict; std::getline(lines, request) && std::getline(lines, verdict);)
    in_blocks += fmt::format("{0}\n{1}\n{0}\n{1}\n", request, verdict);
  EXPECT_EQ(read(in_blocks), expected);
}

TEST_F(UnrealLog, CopiesFromAConsoleThatStopsAtDisplayCountOnce) {
  play_on(1);
  for (const int key : {4, 5}) {
    activated("Hero", "GA_Dash", fmt::format("[{}/0]", key));
    const std::string rejection = fmt::format(
        "Display: ClientActivateAbilityFailed_Implementation. PredictionKey :{} Ability: GA_Dash", key);
    say(rejection);
    say(rejection);
  }
  EXPECT_THAT(report().findings, testing::IsEmpty());
}

TEST_F(UnrealLog, ATimeThatGoesBackEndsTheWorldAndTheUserIsTold) {
  play_on(1);
  frame = 0;
  play_on(4);
  EXPECT_THAT(read(log), HasSubstr("the clock started again"));
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("1.txt:7: the time goes back")));
}

TEST_F(UnrealLog, ALevelBeforeEachLineIsNoProcess) {
  play_on(1);
  const std::string expected = read(log);
  std::string tagged;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);)
    tagged += (line.find("Verbose") != std::string::npos ? "DEBUG " : "INFO ") + line + "\n";
  EXPECT_EQ(read(tagged), expected);
}

}  // namespace
}  // namespace hindsight::replay

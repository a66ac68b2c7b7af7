// Pruning and holding a log that no service is writing, and what is then made of it.

#include <gmock/gmock.h>

#include <filesystem>
#include <regex>

#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

class Pruning : public testing::Test {
 protected:
  static std::string run(const std::vector<std::string>& arguments, int status = 0,
                         std::string_view input = {}) {
    const Ran ran = run_hindsight(arguments, input);
    EXPECT_EQ(ran.status, status) << ran.out << ran.err;
    return ran.out;
  }

  void import(const std::string& trace) const { run({"import", "-", "--log", log}, 0, trace); }

  void import_player(const std::string& match, const std::string& source, const std::string& player) const {
    import(fmt::format(
        R"({{"match":"{}","source":"{}","type":"source_started","role":"client","labels":{{"player":"{}"}}}})",
        match, source, player));
  }

  // What is left must raise an alarm as a mere trace, or the test would show nothing.
  void expect_no_alarm_without(const std::string& source) const {
    run({"verify", log, "--fail-on", "warning"});
    run({"prune", log, "--source", source});
    run({"verify", "-", "--fail-on", "warning"}, 1, run({"export", log}));
    EXPECT_THAT(run({"verify", log, "--fail-on", "warning"}),
                testing::AllOf(testing::HasSubstr(source + " was pruned"), testing::HasSubstr("incomplete")));
  }

  TemporaryDirectory scratch;
  std::string log = scratch / "log";
};

TEST_F(Pruning, TakesOnlyTheSourcesThatEveryFlagSelects) {
  import_player("m1", "alice~1f", "p1");
  import_player("m1", "alicea", "p2");
  import_player("m2", "alice", "p1");
  import_player("m2", "bob", "p3");
  EXPECT_EQ(run({"prune", log, "--source", "alice", "--dry-run"}),
            "would prune source alice~1f of match m1: 1 events\n"
            "would prune source alice of match m2: 1 events\nwould prune 2 events in all\n");
  EXPECT_EQ(run({"prune", log, "--label", "player=p1", "--match", "m2"}),
            "pruned source alice of match m2: 1 events\npruned 1 events in all\n");
  EXPECT_THAT(run_hindsight({"prune", log, "--label", "player=p3", "--source", "alice"}).err,
              testing::HasSubstr("has no such source"));
  EXPECT_THAT(run_hindsight({"prune", log, "--source", "bob"}).err, testing::HasSubstr("had not stopped"));
  EXPECT_THAT(run({"audit", "verify", log}), testing::HasSubstr("2 events, and 2 more were pruned"));
}

TEST_F(Pruning, AHoldStopsEveryFlagAndGoesWithABackupAndASalvage) {
  import_player("m", "alice", "p1");
  run({"hold", "place", log, "--match", "typo"}, 2);
  run({"hold", "place", log, "--match", "m", "--reason", "appeal\x1b[2J"});
  run({"backup", log, "--to", scratch / "copy"});
  run({"salvage", scratch / "copy", "--to", scratch / "rescued"});
  log = scratch / "rescued";
  EXPECT_THAT(run({"hold", "list", log}),
              testing::AllOf(testing::HasSubstr("appeal"), testing::Not(testing::HasSubstr("\x1b"))));
  const std::string spared = "spared match m: it is held\npruned 0 events in all\n";
  EXPECT_EQ(run({"prune", log, "--older-than", "0s"}), spared);
  EXPECT_EQ(run({"prune", log, "--match", "m"}, 3), spared);
  EXPECT_EQ(run({"prune", log, "--source", "alice"}, 3), spared);
  EXPECT_EQ(run({"prune", log, "--label", "player=p1"}, 3), spared);
  run({"hold", "release", log, "--match", "m"});
  run({"hold", "release", log, "--match", "m"}, 2);
  EXPECT_THAT(run({"prune", log, "--match", "m"}), testing::HasSubstr("pruned 1 events"));
}

TEST_F(Pruning, WarnsOfANameThatSelectsNothingAndOfLabelsThatAreGone) {
  import_player("m", "alice~1f", "p1");
  EXPECT_THAT(run_hindsight({"prune", log, "--source", "alice", "--source", "typo"}).err,
              testing::AllOf(testing::HasSubstr(R"("typo" selects nothing)"),
                             testing::Not(testing::HasSubstr(R"("alice" selects)"))));
  const Ran again = run_hindsight({"prune", log, "--label", "player=p1"});
  EXPECT_EQ(again.status, 0);
  EXPECT_THAT(again.err, testing::HasSubstr("labels of pruned sources cannot be checked"));
}

TEST_F(Pruning, HidesNoGapThatItDidNotMake) {
  import_player("m", "alice", "p1");
  run({"prune", log, "--source", "alice"});
  import(R"({"match":"m","source":"alice","seq":2,"type":"note","text":"a"})");
  run({"verify", log, "--fail-on", "warning"});
  import(R"({"match":"m","source":"alice","seq":5,"type":"source_stopped"})");
  EXPECT_THAT(run({"verify", log}), testing::HasSubstr("2 events are missing"));
}

TEST_F(Pruning, ASalvagedLogKeepsOutWhatWasPruned) {
  import_player("m", "alice", "p1");
  import_player("m", "bob", "p2");
  const std::string stop = R"({"match":"m","source":"alice","seq":2,"type":"source_stopped"})";
  import(stop);
  run({"prune", log, "--source", "alice"});
  for (const char* copy : {"rescued", "rescued-again"}) {
    run({"salvage", log, "--to", scratch / copy});
    log = scratch / copy;
    import_player("m", "alice", "p1");
    import(stop);
    EXPECT_THAT(run({"export", log}), testing::Not(testing::HasSubstr("alice")));
    EXPECT_THAT(run({"verify", log}), testing::HasSubstr("alice was pruned"));
    EXPECT_THAT(run({"audit", "verify", log}), testing::HasSubstr("1 events, and 2 more were pruned"));
  }
}

TEST_F(Pruning, TriageCountsAPrunedSourceInNoCohort) {
  import_player("m", "bob", "p1");
  import_player("m", "carol", "p2");
  import_player("m", "zoe", "p3");
  run({"prune", log, "--source", "zoe"});
  EXPECT_THAT(run({"triage", log, "--by", "player", "--format", "json"}),
              testing::AllOf(testing::HasSubstr(R"("value":"p2")"),
                             testing::Not(testing::HasSubstr(R"("value":null)"))));
}

TEST_F(Pruning, DeletesTheSnapshotsThatStateKept) {
  std::string lines;
  for (int seq = 1; seq <= 100'001; ++seq)
    lines += R"({"source":"a","type":"tags_changed","actor":"hero"})"
             "\n";
  import(lines);
  const std::string cache = "XDG_CACHE_HOME=" + scratch / "cache";
  run_program({"env", cache, HINDSIGHT_PROGRAM, "state", log, "--source", "a"});
  ASSERT_GT(bytes_under(scratch / "cache"), 0);
  run_program({"env", cache, HINDSIGHT_PROGRAM, "prune", log, "--source", "a"});
  EXPECT_EQ(bytes_under(scratch / "cache"), 0);
}

TEST_F(Pruning, ClientsOfAPrunedServerAreNotJudgedByAnother) {
  for (const std::string play : {"1", "2"}) {
    run({"simulate", "--log", scratch / play, "--seed", play, "--seconds", "5"});
    const std::string trace =
        std::regex_replace(run({"export", scratch / play}),
                           std::regex(R"re(("source"|"client"|"owner"):"(\w+)")re"), "$1:\"$2-" + play + '"');
    run({"import", "-", "--log", log, "--as-match", "m"}, 0, trace);
  }
  expect_no_alarm_without("server-1");
}

TEST_F(Pruning, ClientsOfAPrunedServerAreNotTakenForPeers) {
  std::string trace = R"({"source":"server","type":"source_started","role":"server"})"
                      "\n";
  for (const char* client : {"1", "2"}) {
    trace += fmt::format(R"({{"source":"c{0}","type":"source_started","role":"client"}}
{{"source":"c{0}","type":"tick_simulated","timeline":"me","tick":1,"input":{0},"before":0,"after":{0}}}
{{"source":"c{0}","type":"tick_confirmed","timeline":"me","tick":1}}
{{"source":"c{0}","type":"source_stopped"}}
{{"source":"server","type":"tick_simulated","timeline":"me","tick":1,"input":{0},"before":0,"after":{0},"client":"c{0}"}}
)",
                         client);
  }
  import(trace + R"({"source":"server","type":"source_stopped"})");
  expect_no_alarm_without("server");
}

}  // namespace
}  // namespace hindsight::test

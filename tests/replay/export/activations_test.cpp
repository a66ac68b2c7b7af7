#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "base/error/error.hpp"
#include "replay/export/export.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/replay/support/simulated.hpp"
#include "tests/support/program.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string activations_csv(const Scene& scene, const ExportFilter& filter = {}) {
  std::string text;
  export_activations(Scenes(scene), filter, [&](std::string_view piece) { text += piece; });
  return text;
}

// The lines that the SQLite shell prints for a query on the table `a`, which it loads with no other options.
std::vector<std::string> query_csv(const std::string& csv, const std::string& query) {
  const test::Ran ran = test::run_program(
      {"sqlite3", "-batch", "-init", "/dev/null", ":memory:", ".import --csv /dev/stdin a", query}, csv);
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.err, "");
  std::vector<std::string> lines;
  std::istringstream out(ran.out);
  for (std::string line; std::getline(out, line);) lines.push_back(line);
  return lines;
}

std::vector<std::string> activation_rows(std::string_view script, const std::string& columns,
                                         const ExportFilter& filter = {}) {
  return query_csv(activations_csv(Scene::of(script), filter),
                   "select " + columns + " from a order by source, seq + 0");
}

TEST(ActivationTable, JoinsARequestWithItsVerdictOnBothSides) {
  EXPECT_EQ(
      activations_csv(Scene::of(R"(alice: wall_time=\u0032026-01-05T10:00:00Z labels={"build":"7"} time=1
    activation_requested key=1 time=2
    activation_rejected key=1 time=2.125
    key_caught_up key=1 time=2.25
    server:
    activation_refused key=1 reason=blocked blocked_by=stun)")),
      "match,source,seq,time,wall_time,labels,client,actor,ability,key,parent_key,outcome,server,reason,"
      "blocked_by,verdict_ms,catch_up_ms\r\n"
      R"(default,alice,2,2.000000,2026-01-05T10:00:01.000Z,"{""build"":""7""}",alice,hero,dash,1,,rejected,)"
      "server,blocked,stun,125.000,250.000\r\n");
}

TEST(ActivationTable, AClientAloneTellsWhatItHeard) {
  EXPECT_THAT(activation_rows(R"(alice:
    activation_requested key=1 time=1
    activation_requested key=1 time=1.25
    key_caught_up key=1 time=1.5
    activation_confirmed key=1 time=2
    activation_rejected key=1 time=3
    activation_requested key=2
    key_swept key=2 outcome=caught_up time=4
    activation_requested key=3
    world_ended
    activation_requested key=3
    activation_requested ability=roar)",
                              "key, outcome, verdict_ms, catch_up_ms"),
              ElementsAre("1|confirmed|1000.000|500.000", "2|abandoned||", "3|abandoned||", "3|unanswered||",
                          "|unknown||"));
}

TEST(ActivationTable, AServerAloneTellsWhatItSaid) {
  EXPECT_THAT(
      activation_rows(R"(server:
    activation_accepted key=1
    activation_refused key=1 client=bob reason=cost
    activation_refused key=1 client=bob reason=cost
    activation_accepted ability=roar)",
                      "source, client, key, outcome, reason"),
      ElementsAre("server|alice|1|accepted|", "server|bob|1|refused|cost", "server|alice||accepted|"));
}

TEST(ActivationTable, EitherSideMayLackWhatTheOtherHas) {
  EXPECT_THAT(activation_rows(R"(alice: partial=true
    activation_confirmed key=2 time=1
    activation_requested key=3
    activation_requested key=4
    server:
    activation_accepted key=1
    activation_accepted key=2
    activation_refused key=4)",
                              "source, key, outcome, server, verdict_ms"),
              ElementsAre("alice|2|confirmed|server|", "alice|3|unanswered||", "alice|4|refused|server|",
                          "server|1|accepted|server|"));
}

TEST(ActivationTable, AChainedActivationNamesItsParentAndFallsWithIt) {
  EXPECT_THAT(activation_rows(R"(alice:
    activation_requested key=1 ability=leap
    activation_requested key=1 ability=shout
    window_opened key=2 parent=1
    activation_requested key=2 ability=slam
    activation_confirmed key=1 ability=shout
    activation_rejected key=1 ability=leap)",
                              "ability, key, parent_key, outcome, reason"),
              ElementsAre("leap|1||rejected|", "shout|1||confirmed|", "slam|2|1|rejected|parent_rejected"));
}

TEST(ActivationTable, OneAcknowledgementMayAnswerSeveralRequests) {
  EXPECT_THAT(activation_rows(R"(alice: traits=["cumulative_acks","acks_answer"]
    activation_requested key=1 time=1
    activation_requested key=2 time=1.5
    key_caught_up key=2 time=2)",
                              "outcome, catch_up_ms"),
              ElementsAre("acknowledged|1000.000", "acknowledged|500.000"));
}

TEST(ActivationTable, ALostRequestWithNoKeyDoesNotTakeALaterOnesVerdict) {
  EXPECT_THAT(
      activation_rows(R"(alice:
    activation_requested ability=roar
    activation_requested key=1
    activation_requested key=2
    activation_requested ability=roar
    activation_requested ability=roar
    server:
    activation_accepted key=1
    activation_accepted ability=roar
    activation_refused ability=roar)",
                      "ability, outcome"),
      ElementsAre("roar|unknown", "dash|accepted", "dash|unanswered", "roar|accepted", "roar|refused"));
}

TEST(ActivationTable, AClientMayStartItsKeysAgainOnAnotherServer) {
  EXPECT_THAT(activation_rows(R"(alice:
    activation_requested key=1
    world_ended
    activation_requested key=1
    server-b: wall_time=\u0032026-01-05T10:00:00Z
    activation_accepted key=1
    server-a: wall_time=\u0032026-01-05T10:30:00Z
    activation_refused key=1)",
                              "outcome, server"),
              ElementsAre("accepted|server-b", "refused|server-a"));
}

TEST(ActivationTable, ANumberThatComesRoundIsAnotherRowAndRowsComeAsTheyAreResolved) {
  constexpr int kRequests = 40'000;
  Scene scene = Scene::of("alice:\n server:");
  const Name alice = scene.names->intern("alice");
  const Name dash = scene.names->intern("dash");
  const auto add = [&](const char* source, const EventBody& body) {
    std::vector<Event>& events = scene.sources.at(source);
    events.push_back({.seq = events.size() + 1, .body = body});
  };
  for (int count = 0; count < kRequests; ++count) {
    const auto key = static_cast<Key>(count % kLap + 1);
    add("alice", event::ActivationRequested{alice, dash, key});
    // The first request under key 7 is lost, and only the second is refused.
    if (count == 6) continue;
    key == 7 ? add("server", event::ActivationRefused{alice, alice, dash, key})
             : add("server", event::ActivationAccepted{alice, alice, dash, key});
    key == 7 ? add("alice", event::ActivationRejected{dash, key})
             : add("alice", event::ActivationConfirmed{dash, key});
    add("alice", event::KeyCaughtUp{key});
  }
  const std::string csv = activations_csv(scene);
  EXPECT_THAT(
      query_csv(csv, "select outcome, server, count(*) from a group by 1, 2"),
      ElementsAre(fmt::format("confirmed|server|{}", kRequests - 2), "rejected|server|1", "unanswered||1"));
  // The lost one waits only until its number is used again.
  EXPECT_THAT(query_csv(csv, "select rowid from a where outcome = 'unanswered'"),
              ElementsAre(std::to_string(kLap + 6)));
}

TEST(ActivationTable, FiltersChooseWholeRows) {
  const std::string script = R"(alice~3f9c: wall_time=\u0032026-01-05T10:00:00Z
    activation_requested key=1 time=1
    activation_requested key=2 actor=pet time=3
    activation_confirmed key=2 time=9
    bob:
    activation_requested key=1
    server:
    activation_refused key=1 client=bob reason=cost)";
  const std::string columns = "client, key, outcome, reason";
  EXPECT_THAT(activation_rows(script, columns, {.sources = {"bob"}}), ElementsAre("bob|1|refused|cost"));
  EXPECT_THAT(activation_rows(script, columns, {.sources = {"server"}}), ElementsAre("bob|1|refused|cost"));
  EXPECT_THAT(activation_rows(script, columns, {.sources = {"alice"}, .keys = {1}}),
              ElementsAre("alice~3f9c|1|unanswered|"));
  EXPECT_THAT(activation_rows(script, columns, {.actors = {"pet"}}), ElementsAre("alice~3f9c|2|confirmed|"));
  EXPECT_EQ(activation_rows(script, columns, {.abilities = {"dash"}}), activation_rows(script, columns));
  EXPECT_THROW(activation_rows(script, columns, {.abilities = {"leap"}}), Error);
  EXPECT_THROW(activation_rows(script, columns, {.keys = {3}}), Error);

  const auto run_export = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"export", "-", "--format", "activations"});
    return test::run_hindsight(flags, Scene::of(script).trace());
  };
  const test::Ran between =
      run_export({"--since", "2026-01-05T10:00:02Z", "--until", "2026-01-05T10:00:04Z"});
  EXPECT_THAT(query_csv(between.out, "select key, verdict_ms from a"), ElementsAre("2|6000.000"));
  EXPECT_THAT(run_export({"--type", "note"}).err, HasSubstr("does not go with --format activations"));
  EXPECT_THAT(run_export({"--actor", "nobody"}).err, HasSubstr("no activation passes"));
}

TEST(ActivationTable, UsersTextStaysTextInItsCell) {
  const std::string csv = activations_csv(Scene::from_trace(
      R"({"source":"s","type":"source_started","role":"server","labels":{"a,\"b":"x\ny"}}
{"source":"s","type":"activation_refused","client":"@c","actor":"a;b","ability":"=1+1","reason":"\"no\",\r\n"})"));
  EXPECT_THAT(query_csv(csv, "select client, actor, ability, json_quote(reason), key, labels from a"),
              ElementsAre(R"('@c|a;b|'=1+1|"\"no\",\r\n"||{"a,\"b":"x\ny"})"));
}

template <class Body>
std::string count_of(const Scene& scene, bool (*counts)(const Body&) = nullptr) {
  std::size_t count = 0;
  for (const auto& [source, events] : scene.sources) {
    for (const Event& event : events) {
      const Body* body = std::get_if<Body>(&event.body);
      count += body != nullptr && (counts == nullptr || counts(*body)) ? 1 : 0;
    }
  }
  return std::to_string(count);
}

TEST(ActivationTable, HasEachRequestOfAHostileMatchOnceWithTheVerdictThatItGot) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    SCOPED_TRACE(seed);
    const Scene scene = simulated({.seed = seed, .clients = 3, .network = test_kit::kHostileNetwork});
    EXPECT_THAT(
        query_csv(activations_csv(scene), R"(
      select count(*) from a;
      select count(*) from a where json_extract(labels, '$.player') = client;
      select count(*) from a where server != '' and reason = '';
      select count(*) from a where reason != '' and server != '';
      select count(*) from a where outcome = 'confirmed' and reason = '' and verdict_ms + 0 >= 160)"),
        ElementsAre(count_of<event::ActivationRequested>(scene), count_of<event::ActivationRequested>(scene),
                    count_of<event::ActivationAccepted>(scene), count_of<event::ActivationRefused>(scene),
                    count_of<event::ActivationConfirmed>(
                        scene, [](const event::ActivationConfirmed& yes) { return !yes.server_key; })));
  }
}

}  // namespace
}  // namespace hindsight::replay

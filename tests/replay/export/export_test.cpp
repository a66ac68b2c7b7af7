#include "replay/export/export.hpp"

#include <gmock/gmock.h>
#include <simdjson.h>

#include <set>

#include "base/error/error.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/replay/support/simulated.hpp"

namespace hindsight::replay {
namespace {

using testing::HasSubstr;

std::string exported(decltype(export_trace)& format, const Scene& scene, const ExportFilter& filter = {}) {
  std::string text;
  format(Scenes(scene), filter, [&](std::string_view piece) { text += piece; });
  return text;
}

std::vector<Seq> seqs_passing(const Scene& scene, const ExportFilter& filter) {
  std::vector<Seq> seqs;
  const Scene passed = Scene::from_trace(exported(export_trace, scene, filter));
  for (const auto& [source, events] : passed.sources) {
    for (const Event& event : events) seqs.push_back(event.seq);
  }
  return seqs;
}

TEST(Export, ATraceReadsBackTheSame) {
  const Scene scene = simulated({});
  EXPECT_TRUE(Scene::from_trace(exported(export_trace, scene)).trace() == scene.trace());
}

TEST(Export, ARemovalGoesWithTheKeyAndActorOfWhatItRemoves) {
  const Scene scene = Scene::of(R"(alice~3f9c:
    effect_applied handle=1 effect=a origin=predicted key=1
    effect_applied handle=2 effect=b origin=predicted key=2 actor=ogre
    ability_started key=1 server_key=true
    effect_removed handle=1 cause=expired
    effect_removed handle=2 cause=expired
    server:)");
  EXPECT_THAT(seqs_passing(scene, {.keys = {1}}), testing::ElementsAre(2, 5));
  EXPECT_THAT(seqs_passing(scene, {.actors = {"ogre"}}), testing::ElementsAre(3, 6));
  EXPECT_THAT(seqs_passing(scene, {.sources = {"alice"}, .types = {"source_started", "ability_started"}}),
              testing::ElementsAre(1, 4));
  EXPECT_THROW(seqs_passing(scene, {.sources = {"bob"}}), Error);
  EXPECT_THROW(seqs_passing(scene, {.keys = {3}}), Error);
}

TEST(Export, AnAbilityHasWhatNamesItAndAllElseUnderItsKeys) {
  const Scene scene = Scene::of(R"(alice:
    window_opened key=1
    activation_requested key=1 ability=dash
    effect_applied handle=1 effect=a origin=predicted key=1
    ability_started key=1 ability=trail
    window_opened key=2
    activation_requested key=2 ability=leap
    effect_removed handle=1 cause=rollback
    ability_started key=2 server_key=true ability=dash)");
  EXPECT_THAT(seqs_passing(scene, {.abilities = {"dash"}}), testing::ElementsAre(2, 3, 4, 8, 9));
  EXPECT_THAT(seqs_passing(scene, {.keys = {1}, .abilities = {"trail", "leap"}}), testing::ElementsAre(5));
}

TEST(Export, ACsvCellIsNeverAFormula) {
  const std::string csv =
      exported(export_csv, Scene::from_trace(R"({"source":"=1+1","type":"note","text":" @SUM(A1),\"x\"\n"}
{"source":"=1+1","type":"attribute_changed","actor":"-hero","attribute":"+mana","base":-5})"));
  EXPECT_THAT(csv, testing::StartsWith("match,source,seq,frame,time,type,actor,ability,key,"));
  EXPECT_THAT(csv, HasSubstr("\r\ndefault,'=1+1,1,0,0,note,"));
  EXPECT_THAT(csv, HasSubstr(",\"' @SUM(A1),\"\"x\"\"\n\","));
  EXPECT_THAT(csv, HasSubstr(",'-hero,"));
  EXPECT_THAT(csv, HasSubstr(",'+mana,-5,"));
}

TEST(Export, PerfettoArrowsRunForwardsBetweenSlicesEvenIfAClockDrifts) {
  Scene scene = simulated({.seconds = 10, .bug = "forgotten-undo"});
  for (Event& event : scene.sources.at("alice")) event.time = event.time * 1.05 + 1000;
  simdjson::dom::parser parser;
  const simdjson::dom::array records = parser.parse(exported(export_perfetto, scene))["traceEvents"];

  std::set<std::pair<std::int64_t, std::int64_t>> slices;
  std::map<std::int64_t, std::int64_t> starts;
  std::set<std::string> names;
  for (const simdjson::dom::element record : records) {
    const std::string_view phase = record["ph"];
    const std::pair<std::int64_t, std::int64_t> spot(record["pid"], record["ts"]);
    if (phase == "X") {
      EXPECT_TRUE(slices.insert(spot).second);
      continue;
    }
    names.emplace(std::string_view(record["name"]));
    if (phase != "s" && phase != "f") continue;
    EXPECT_TRUE(slices.contains(spot));
    const auto [start, is_new] = starts.emplace(std::int64_t(record["id"]), spot.second);
    EXPECT_EQ(is_new, phase == "s");
    EXPECT_TRUE(is_new || start->second < spot.second);
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"request", "verdict", "catch-up", "data", "rollback",
                                            "hero1.mana", "ability dash", "error[missing-rollback]"}));
}

TEST(Export, ALifetimeEndsWithItsActorOrWorld) {
  for (const char* name : {"legal-pawn-dies", "legal-world-change"}) {
    const std::string text = exported(export_perfetto, sample(name));
    simdjson::dom::parser parser;
    int open = 0;
    for (const simdjson::dom::element record : parser.parse(text)["traceEvents"]) {
      const std::string_view phase = record["ph"];
      open += static_cast<int>(phase == "b") - static_cast<int>(phase == "e");
    }
    EXPECT_THAT(text, HasSubstr(R"("ph":"b")"));
    EXPECT_EQ(open, 0) << name;
  }
}

TEST(Export, ColumnsAddedSinceTheFirstReleaseComeLast) {
  EXPECT_THAT(
      exported(export_csv, sample("prediction-skipped")),
      HasSubstr(",warning,extra,traits,what,ahead,rulebook,timeline,tick,input,before,after,state\r\n"));
}

TEST(Export, APredictedRemovalAndItsEndGoWithTheRemovingKey) {
  const Scene scene = Scene::of(R"(alice:
    effect_applied handle=1 effect=slow origin=replicated
    effect_removed handle=1 cause=predicted key=3
    effect_applied handle=1 effect=slow origin=replicated
    effect_removed handle=1 cause=predicted key=4
    effect_removed handle=1 cause=replicated)");
  EXPECT_THAT(seqs_passing(scene, {.keys = {3}}), testing::ElementsAre(3, 4));
  EXPECT_THAT(seqs_passing(scene, {.keys = {4}}), testing::ElementsAre(5, 6));
  EXPECT_THAT(seqs_passing(scene, {.actors = {"hero"}}), testing::ElementsAre(2, 3, 4, 5, 6));
  EXPECT_THAT(exported(export_perfetto, scene), HasSubstr("predicted the removal of slow under key 3"));
}

TEST(Export, ATicksValuesAreJsonInATraceAndNeverAFormulaInACell) {
  const Scene scene = Scene::of(
      R"(alice:
      tick_simulated timeline==t tick=1 input==1+1 before=-1 after={"sum":18446744073709551615})");
  EXPECT_THAT(exported(export_trace, scene),
              HasSubstr(R"("before":-1,"after":{"sum":18446744073709551615})"));
  EXPECT_THAT(exported(export_csv, scene),
              HasSubstr(R"(,'=t,1,"""=1+1""",'-1,"{""sum"":18446744073709551615}",)"));
}

TEST(Export, PerfettoShowsARollbackAsAStepBackAndABar) {
  const std::string text = exported(export_perfetto, sample("legal-knocked-back"), {.sources = {"alice"}});
  simdjson::dom::parser parser;
  std::map<std::string, std::vector<double>> counters;
  std::vector<std::int64_t> ends;
  for (const simdjson::dom::element record : parser.parse(text)["traceEvents"]) {
    const std::string name{std::string_view(record["name"])};
    if (std::string_view(record["ph"]) == "C") counters[name].push_back(record["args"]["current"]);
    if (name == "rollback of alice") ends.push_back(record["ts"]);
  }
  EXPECT_THAT(counters["alice tick"], testing::ElementsAre(1, 2, 3, 2, 3));
  EXPECT_THAT(counters["alice confirmed tick"], testing::ElementsAre(1, 2, 3));
  EXPECT_THAT(counters["alice rollback depth"], testing::ElementsAre(2, 0));
  ASSERT_EQ(ends.size(), 2U);
  EXPECT_LT(ends[0], ends[1]);
}

}  // namespace
}  // namespace hindsight::replay

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "replay/print/triage_output.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::replay {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

// Matches of one client each, under one label.
class Comparing : public testing::Test {
 protected:
  struct Play {
    bool has_bug = false;
    int requests = 0;
    int rejected = 0;
    double wait = 0.1;
    const char* start = "";
  };

  void add(int matches, std::string_view value, const Play& play) {
    std::string script = fmt::format("alice: labels={{\"{}\":\"{}\"}} {}\n", label, value, play.start);
    for (int key = 1; key <= play.requests; ++key) {
      script += fmt::format(
          "activation_requested key={0} time={0}\n activation_{1} ability=dash key={0} time={2}\n", key,
          key <= play.rejected ? "rejected" : "confirmed", key + play.wait);
    }
    if (play.has_bug) script += "key_caught_up key=9000\n";
    for (; matches != 0; --matches)
      scenes.emplace(fmt::format("m{}", scenes.size()), Scene::of(script + "source_stopped"));
  }

  Triage compare() const { return triage(Scenes(scenes), {}, {}, label); }
  std::string text() const { return comparison_text(compare()); }

  std::string label = "build";
  std::map<std::string, Scene> scenes;
};

TEST(Significance, AgreesWithPublishedValues) {
  // Fisher's lady who tasted tea, with three cups right and with four.
  EXPECT_NEAR(chance_of_excess(Share{3, 4}, Share{1, 4}), 17.0 / 70, 1e-12);
  EXPECT_NEAR(chance_of_excess(Share{4, 4}, Share{0, 4}), 1.0 / 70, 1e-12);
  EXPECT_EQ(chance_of_excess(Share{1, 4}, Share{3, 4}), 1);
  // Here t is 2 with 2 degrees of freedom, for which the tail is 1/2 - t / (2 sqrt(2 + t^2)).
  Measurements higher;
  Measurements lower;
  for (const double value : {-1.0, 1.0}) {
    higher.add(value + 2 * std::sqrt(2.0));
    lower.add(value);
  }
  EXPECT_NEAR(chance_of_excess(higher, lower), 0.5 - 1 / std::sqrt(6.0), 1e-4);
}

TEST(Significance, CopesWithBillionsOfTrials) {
  EXPECT_LT(chance_of_excess(Share{2'000'000'000, 9'000'000'000}, Share{1'000'000'000, 9'000'000'000}), 1e-9);
}

// Matches differ widely from one another, and the builds do not differ at all.
TEST(Significance, ChanceAloneMarksFewerThanOneReportInTwenty) {
  constexpr int kReports = 300;
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  const std::vector<Bug> bugs = {{.fingerprint = Fingerprint{1}}, {.fingerprint = Fingerprint{2}}};
  int marked = 0;
  for (int report = 0; report < kReports; ++report) {
    Cohorts cohorts{"build", report % 2 == 0};
    for (const char* build : {"1", "2", "3"}) {
      Cohort& cohort = cohorts.all.emplace_back(Cohort{build, 12});
      for (std::uint64_t match = 0; match < cohort.matches; ++match) {
        for (const Bug& bug : bugs) cohort.bugs[bug.fingerprint].matches += uniform() < 0.2 ? 1 : 0;
        for (const char* ability : {"dash", "bolt", "leap"}) {
          VerdictFigures& figures = cohort.abilities[ability];
          figures.rejected.add_match({static_cast<std::uint64_t>(100 * uniform() * uniform()), 200});
          const double ms = 20 + 300 * uniform() * uniform();
          figures.to_verdict.add(ms / 1000);
          figures.log_medians.add(std::log1p(ms));
        }
      }
    }
    marked += find_differences(cohorts, bugs).empty() ? 0 : 1;
  }
  EXPECT_LT(marked, kReports / 20);
}

TEST_F(Comparing, ABugIsNewOrGoneOnlyWithEnoughMatches) {
  add(2, "1.9", {});
  add(2, "1.10", {.has_bug = true});
  EXPECT_THAT(compare().differences, IsEmpty());
  add(8, "1.9", {});
  add(8, "1.10", {.has_bug = true});
  add(10, "1.11", {});
  EXPECT_THAT(text(), HasSubstr("is new in build 1.10: 10 of 10 matches, against 0 of 10 before"));
  EXPECT_THAT(text(), HasSubstr("is gone in build 1.11: 0 of 10 matches, against 10 of 10 before"));
  EXPECT_THAT(triage_json(compare(), {}), HasSubstr(R"("new_in":"1.10","gone_in":"1.11")"));
}

TEST_F(Comparing, ABugIsNotGoneWhereItsRuleCouldNotRun) {
  add(10, "1", {.has_bug = true});
  add(10, "2", {.start = "partial=true"});
  EXPECT_THAT(compare().differences, IsEmpty());
  EXPECT_THAT(text(), HasSubstr("not checked"));
}

TEST_F(Comparing, ARareBugThatBecomesCommonIsMarked) {
  add(1, "1", {.has_bug = true});
  add(19, "1", {});
  add(20, "2", {.has_bug = true});
  EXPECT_THAT(text(), HasSubstr("is more common in build 2: 20 of 20 matches, against 1 of 20 in 1"));
}

TEST_F(Comparing, BuildsWithNoNumbersGoByWhenTheyWereFirstPlayed) {
  add(10, "f00d", {.start = R"(wall_time=\u0032025-03-14)"});
  add(10, "beef", {.has_bug = true, .start = R"(wall_time=\u0032025-03-15)"});
  EXPECT_THAT(text(), HasSubstr("is new in build beef"));
}

TEST_F(Comparing, RegionsHaveNoBeforeAndAfter) {
  label = "region";
  add(10, "asia", {});
  add(10, "eu", {.has_bug = true});
  add(10, "us", {});
  add(3, "", {});
  EXPECT_EQ(compare().differences.size(), 1U);
  EXPECT_THAT(text(), HasSubstr("is only in region eu: 10 of 10 matches, against 0 of 20 for the others"));
  EXPECT_THAT(text(), HasSubstr("(none)"));
}

TEST_F(Comparing, ARiseInRejectionsAndInTimeIsMarked) {
  add(5, "1", {.requests = 40, .rejected = 2});
  add(5, "2", {.requests = 40, .rejected = 20, .wait = 0.25});
  EXPECT_THAT(text(), HasSubstr("build 2 is refused more for dash: 50.0% of 200, against 5.0% of 200 in 1"));
  EXPECT_THAT(text(), HasSubstr("build 2 is answered later for dash: 250 ms, against 100 ms in 1"));
}

TEST_F(Comparing, OneBadMatchIsNotABadBuild) {
  add(6, "1", {.requests = 100, .rejected = 5});
  add(5, "2", {.requests = 100, .rejected = 5});
  add(1, "2", {.requests = 100, .rejected = 95, .wait = 0.9});
  EXPECT_THAT(compare().differences, IsEmpty()) << text();
}

TEST_F(Comparing, ALogOfOnlyRefusalsGivesNoRate) {
  add(5, "1", {.requests = 40, .rejected = 2});
  add(5, "2", {.requests = 40, .rejected = 40, .start = "partial=true"});
  EXPECT_THAT(compare().differences, IsEmpty()) << text();
}

TEST_F(Comparing, ByPlayerTheServerShowsWhoIsRefusedFarMore) {
  label = "player";
  std::string script = "server:\n";
  for (const std::string player : {"ann", "bob", "cy", "dee", "eve~91", "fay", "gus"}) {
    for (int key = 1; key <= 50; ++key) {
      const bool refuses = key <= (player == "eve~91" ? 30 : 3);
      script +=
          fmt::format("activation_{} client={} key={}\n", refuses ? "refused" : "accepted", player, key);
    }
  }
  scenes.emplace("m", Scene::of(script));
  EXPECT_THAT(
      text(),
      HasSubstr(
          "player eve is refused more for all abilities: 60.0% of 50, against 6.0% of 300 for the others"));
  for (const CohortDifference& each : compare().differences) EXPECT_EQ(each.cohort, 4U);
}

TEST_F(Comparing, AServersFindingAndVerdictCountForTheirClientAndAClientTakesItsServersLabel) {
  scenes.emplace("m", Scene::of(R"(alice: labels={"build":"1"}
    bob: labels={"build":"2"}
    server: labels={"region":"eu"}
    ability_granted ability=roar net_policy=server_initiated instancing=per_actor
    activation_refused client=bob key=1 blocked_by=roar)"));
  const Triage by_build = compare();
  EXPECT_THAT(by_build.cohorts->all.at(0).bugs, IsEmpty());
  EXPECT_EQ(by_build.cohorts->all.at(1).bugs.size(), 1U);
  EXPECT_EQ(by_build.cohorts->all.at(1).abilities.at("dash").rejected.total().count, 1U);
  label = "region";
  EXPECT_EQ(compare().cohorts->all.size(), 1U);
  label = "biuld";
  EXPECT_THAT(test::error_of([&] { compare(); }),
              HasSubstr(R"("biuld"; the other labels are: "build", "region")"));
}

}  // namespace
}  // namespace hindsight::replay

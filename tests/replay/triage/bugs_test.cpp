#include "services/game/bugs/bugs.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text/natural_order.hpp"
#include "replay/print/triage_output.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/replay/support/simulated.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

// Plays each match when it is opened, so that hundreds need not be in memory.
class PlayedMatches final : public MatchSet {
 public:
  void add(int count, const std::string& build, const std::string& bug) {
    for (; count != 0; --count) {
      all_.push_back(
          {.seed = all_.size() + 1, .seconds = 10, .bug = bug, .added_labels = {{"build", build}}});
    }
  }

  std::size_t size() const override { return all_.size(); }
  std::unique_ptr<Match> open(std::size_t place) const override {
    return std::make_unique<Played>(all_[place], fmt::format("m{:06}", place));
  }

 private:
  struct Played final : Match {
    Played(const game::Simulation& simulation, std::string name)
        : scene(simulated(simulation)), inner(match_of(scene, std::move(name))) {}

    std::string_view name() const override { return inner->name(); }
    Names& names() const override { return inner->names(); }
    std::span<const Name> sources() const override { return inner->sources(); }
    std::unique_ptr<EventCursor> read_from(std::size_t source, Seq from) const override {
      return inner->read_from(source, from);
    }

    Scene scene;
    std::unique_ptr<Match> inner;
  };

  std::vector<game::Simulation> all_;
};

std::string planted_in(const Finding& finding) {
  const auto label = std::ranges::find(finding.labels, "bug", &Labels::value_type::first);
  return label != finding.labels.end() ? label->second : "";
}

TEST(Triaging, ThreeBuildsWithSixPlantedBugsFitAScreenAndTheLastBuildsIsNew) {
  const int each = test::rounds_from("HINDSIGHT_TRIAGE_MATCHES", 90) / 30;
  const std::vector<std::string> old_bugs = {"forgotten-undo", "resent-verdicts", "server-side-bonus",
                                             "whole-numbers", "cumulative-acks"};
  PlayedMatches matches;
  for (const char* build : {"1.9", "1.10", "1.11"}) {
    for (const std::string& bug : old_bugs) matches.add(each, build, bug);
    matches.add(3 * each, build, build == std::string("1.11") ? "undo-twice" : "");
    matches.add(2 * each, build, "");
  }
  // The planted bugs that each fingerprint shows under. Those of rules that catch none are the correct
  // game's.
  std::set<std::string_view> catching = {game::find_bug("undo-twice").rule};
  for (const std::string& bug : old_bugs) catching.insert(game::find_bug(bug).rule);
  std::map<Fingerprint, std::set<std::string>> planted;
  Baseline of_correct_game;
  const auto sort_out = [&](const Finding& finding) {
    if (finding.severity == Severity::error || catching.contains(finding.rule->name)) {
      planted[finding.fingerprint()].insert(planted_in(finding));
    } else {
      of_correct_game.insert(finding.fingerprint());
    }
  };
  for (std::size_t place = 0; place < matches.size(); ++place)
    verify_match(*matches.open(place), {}, sort_out);
  std::map<std::string, int> groups;
  for (const auto& [fingerprint, bugs] : planted) {
    EXPECT_EQ(bugs.size(), 1U) << testing::PrintToString(bugs);
    ++groups[*bugs.begin()];
  }
  EXPECT_EQ(groups.size(), 6U);
  EXPECT_THAT(groups, testing::Each(Pair(testing::_, testing::Le(3))));

  const Triage all = triage(matches, {}, {.threads = 2}, "build");
  EXPECT_EQ(all.bugs.size(), planted.size() + of_correct_game.size());
  ASSERT_EQ(all.differences.size(), 1U) << comparison_text(all);
  EXPECT_EQ(planted_in(all.bugs[all.differences[0].bug].example), "undo-twice");
  EXPECT_EQ(standing_text(*all.cohorts, all.differences[0]), "new in build 1.11");
  const std::string text = triage_text(triage(matches, {}, {.threads = 2}), {{"log"}, {}}, false);
  EXPECT_LE(std::ranges::count(text, '\n'), 60) << text;
}

TEST(Triaging, TheResultIsTheSameOnAnyNumberOfThreads) {
  PlayedMatches matches;
  for (const char* build : {"1", "2"}) {
    for (const char* bug : {"late-state", "macro"}) matches.add(3, build, bug);
  }
  EXPECT_EQ(triage_json(triage(matches, {}, {.threads = 4}, "build"), {}),
            triage_json(triage(matches, {}, {}, "build"), {}));
}

// A client that skips a prediction once a second, from a second after that hour.
Scene skipping(std::string_view source, std::string_view labels, int hour, int times,
               std::string_view what = "heal") {
  std::string trace = fmt::format(
      R"({{"source":"{}","type":"source_started","role":"client","time":50,"labels":{},"wall_time":"2025-03-14T{:02}:00:00Z"}})"
      "\n",
      source, labels, hour);
  for (int i = 1; i <= times; ++i) {
    trace += fmt::format(R"({{"source":"{}","type":"prediction_skipped","actor":"a","what":"{}","time":{}}})"
                         "\n",
                         source, what, 50 + i);
  }
  return Scene::from_trace(trace + fmt::format(R"({{"source":"{}","type":"source_stopped"}})", source));
}

TEST(Triaging, ABugHasItsCountsAndItsFirstAndLastSighting) {
  const Triage found = triage(Scenes({{"a", skipping("bob~1", R"({"build":"2"})", 11, 3)},
                                      {"b", skipping("bob~2", R"({"build":"1"})", 9, 2)},
                                      {"c", skipping("bob~3", R"({"player":"carol"})", 10, 1)}}),
                              {});
  ASSERT_EQ(found.bugs.size(), 1U);
  EXPECT_THAT(triage_text(found, {{"log"}, {}}, false),
              HasSubstr("  6 times in 3 matches, 2 players\n"
                        "  first 2025-03-14T09:00:01Z build=1, last 2025-03-14T11:00:03Z build=2\n"
                        "  hindsight verify log --match c\n"));
}

TEST(Triaging, ErrorsComeFirstAndThenWhatIsInMostMatches) {
  const Triage found = triage(Scenes({{"a", skipping("alice", "{}", 9, 50, "loud")},
                                      {"b", skipping("alice", "{}", 9, 1, "wide")},
                                      {"c", skipping("alice", "{}", 9, 1, "wide")},
                                      {"d", Scene::of("alice:\n key_caught_up key=9")}}),
                              {});
  std::vector<std::string> names;
  names.reserve(found.bugs.size());
  for (const Bug& bug : found.bugs) names.push_back(bug.example.bug_name());
  EXPECT_THAT(names, ElementsAre("unknown-key variant=catch_up", "prediction-skipped what=wide",
                                 "prediction-skipped what=loud"));
}

TEST(Triaging, TheExampleIsFromAWholeMatchRatherThanAShorterOneThatWasCutOff) {
  const Triage found = triage(
      Scenes(
          {{"cut", Scene::of("alice:\n key_caught_up key=9")},
           {"whole", Scene::of("alice:\n key_caught_up key=9\n source_stopped\n server:\n source_stopped")}}),
      {});
  EXPECT_EQ(found.bugs.at(0).example.match, "whole");
}

TEST(Triaging, ItSaysWhatWasNotChecked) {
  const Triage found =
      triage(Scenes(Scene::of("alice: partial=true")), {.disabled = {&rule_named("flicker")}});
  EXPECT_THAT(triage_text(found, {}, false),
              testing::AllOf(HasSubstr("alice is partial"), HasSubstr("the server is absent"),
                             HasSubstr("disabled:\n  flicker"), HasSubstr("\nincomplete: ")));
  EXPECT_THAT(triage_json(found, {}),
              HasSubstr(R"("incomplete":[{"match":"default","source":"alice","reason":"is partial")"));
}

TEST(Triaging, VerifyShowsARareBugHoweverManyFindingsAnotherHas) {
  const Scenes matches(
      {{"a", skipping("alice", "{}", 9, 1500, "loud")}, {"b", skipping("alice", "{}", 9, 1, "rare")}});
  Triage found = triage(matches, {});
  narrate_examples(matches, found, 1000, 1);
  const std::string text = examples_text(found, 1000, false);
  EXPECT_THAT(text, HasSubstr("1,500 times in 1 match, 1 player"));
  EXPECT_THAT(text, HasSubstr("rare could not be predicted"));
  EXPECT_THAT(text, HasSubstr("#2  frame 0  51.000 s"));
  EXPECT_THAT(text, HasSubstr("there are 1,501 findings of 2 bugs, and one of each is shown"));
  EXPECT_THAT(examples_text(found, 1, false), HasSubstr("one of each of the worst 1 is shown"));
}

TEST(Triaging, NamesStayTextOnATerminal) {
  const Triage found =
      triage(Scenes({{"m\x1b[2J\nclean:",
                      skipping("alice", R"({"build":"\u001b[2J\nclean:"})", 9, 1, R"(\u001b[2J\nclean:)")}}),
             {}, {}, "build");
  for (const std::string& text :
       {triage_text(found, {{"\x1b"}, {}}, false), triage_json(found, {}), examples_text(found, 9, false)}) {
    EXPECT_THAT(text, Not(HasSubstr("\x1b")));
    EXPECT_THAT(text, Not(HasSubstr("\nclean:\n")));
  }
}

TEST(NaturalOrder, NumbersCountAsNumbers) {
  std::vector<std::string> values = {"1.10", "b", "1.9", "01.9", "1.9.1", "", "10", "a2", "a10", "a"};
  std::ranges::sort(values, comes_naturally_before);
  EXPECT_THAT(values, ElementsAre("", "01.9", "1.9", "1.9.1", "1.10", "10", "a", "a2", "a10", "b"));
}

}  // namespace
}  // namespace hindsight::replay

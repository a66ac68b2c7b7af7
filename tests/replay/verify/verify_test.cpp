#include "replay/verify/verify.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "replay/print/verify_output.hpp"
#include "services/game/bugs/bugs.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/replay/support/simulated.hpp"

namespace hindsight::replay {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kStuckCost = R"(alice: frame=1
  attribute_changed attribute=mana base=100
  activation_requested key=1
  effect_applied handle=1 effect=dash_cost origin=predicted key=1 site=dash.cpp:12 modifiers=[{"attribute":"mana","op":"add","value":-10}]
  activation_rejected ability=dash key=1 frame=7 time=0.1
  source_stopped
  server: frame=4 time=50
  activation_refused key=1 reason=cooldown
  source_stopped)";

VerifyReport report_on(std::string_view script, const ReportLimits& limits = {}) {
  return verify(Scenes(Scene::of(script)), {}, limits);
}

TEST(Report, AFindingReadsLikeACompilerError) {
  EXPECT_EQ(finding_text(report_on(kStuckCost).findings.at(0), false),
            R"(error[missing-rollback]: dash_cost is still applied after key 1 was rejected
  match default, alice, actor hero
    #4  frame 1  0.000 s   predicted dash_cost under key 1, at dash.cpp:12    mana 100 -> 90
    #5  frame 7  0.100 s   dash was rejected under key 1 (the server's reason: cooldown)
        frame 7 ended      mana is 90 and should be 100
  on server
    #2  frame 4  50.000 s  refused dash under key 1 (cooldown)
  cause: the undo is bound to only one of the two ways in which a key resolves, or to neither
  help: bind the undo to the key's rejection as well as to its catch-up
)");
}

TEST(Report, TheCapKeepsErrorsBeforeWarningsAndCountsThemAll) {
  std::string script = "alice:\n";
  for (int key = 1; key <= 50; ++key)
    script += fmt::format("engine_warning warning=key_not_sent key={}\n", key);
  const VerifyReport report = report_on(script + "key_caught_up key=99", {.max_findings = 3});
  ASSERT_EQ(report.findings.size(), 3U);
  EXPECT_EQ(report.findings[0].key(), 1);
  EXPECT_EQ(report.findings[1].key(), 2);
  EXPECT_EQ(report.findings[2].rule->name, "unknown-key");
  EXPECT_EQ(report.omitted(), 48U);
  EXPECT_EQ(report.counts.at("engine-warning"), 50U);
  EXPECT_THAT(report_text(report, false), HasSubstr("48 more findings are not shown"));
}

TEST(Report, ItSaysWhatWasNotChecked) {
  const std::string text = report_text(report_on("alice: partial=true\n source_stopped"), false);
  EXPECT_THAT(text, HasSubstr("alice is partial"));
  EXPECT_THAT(text, HasSubstr("missing-rollback"));
  EXPECT_THAT(text, HasSubstr("the server is absent"));
  EXPECT_THAT(text, HasSubstr("\nincomplete: "));
}

TEST(Report, NothingAtAllIsNotClean) {
  EXPECT_EQ(verify(Scenes(Scene()), {}).verdict(), Verdict::incomplete);
}

TEST(Report, EachThresholdFailsOnlyWhatItNames) {
  const VerifyReport warned = report_on("alice:\n engine_warning warning=wrong_side\n source_stopped");
  const VerifyReport cut_off = report_on("alice:");
  EXPECT_FALSE(fails(warned, FailOn{}));
  EXPECT_TRUE(fails(warned, FailOn{.warning = true}));
  EXPECT_FALSE(fails(cut_off, FailOn{}));
  EXPECT_TRUE(fails(cut_off, FailOn{.incomplete = true}));
  EXPECT_TRUE(fails(report_on(kStuckCost), FailOn{}));
  EXPECT_THAT(report_junit(warned, FailOn{}), HasSubstr(R"(failures="0")"));
  EXPECT_THAT(report_junit(warned, FailOn{.warning = true}), HasSubstr(R"(<failure type="engine-warning")"));
  EXPECT_THAT(report_junit(cut_off, FailOn{}), HasSubstr("<skipped"));
  EXPECT_THAT(report_junit(cut_off, FailOn{.incomplete = true}), HasSubstr(R"(<failure type="incomplete")"));
}

TEST(Report, NamesStayTextOnATerminalAndInXml) {
  const VerifyReport report = report_on(R"(alice:
    effect_applied handle=1 actor=<b>&\"x effect=\u001b[2J\nclean: origin=predicted)");
  for (const std::string& output :
       {report_text(report, false), report_junit(report, FailOn{}), report_json(report)}) {
    EXPECT_THAT(output, Not(HasSubstr("\x1b")));
    EXPECT_THAT(output, Not(HasSubstr("\nclean:")));
  }
  EXPECT_THAT(report_junit(report, FailOn{}), HasSubstr("&lt;b&gt;&amp;\"x"));
}

TEST(Verify, TheReportIsTheSameOnAnyNumberOfThreads) {
  std::map<std::string, Scene> scenes;
  for (const game::Bug& bug : game::all_bugs())
    scenes.emplace(bug.name, simulated({.seconds = 8, .bug = std::string(bug.name)}));
  const Scenes matches(std::move(scenes));
  const VerifyReport alone = verify(matches, {}, {.max_findings = 40});
  EXPECT_GT(alone.omitted(), 0U);
  EXPECT_EQ(report_json(verify(matches, {}, {.max_findings = 40, .threads = 4})), report_json(alone));
}

TEST(Verify, ReadingSideBySideFindsWhatReadingInTurnDoes) {
  for (const game::Bug& bug : game::all_bugs()) {
    const Scene scene = simulated({.seconds = 40, .bug = std::string(bug.name)});
    std::vector<std::string> expected;
    for (const Finding& finding : findings_of(scene)) expected.push_back(finding.id());
    std::vector<std::string> found;
    verify_match(*match_of(scene), {}, [&](const Finding& finding) { found.push_back(finding.id()); });
    EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected)) << bug.name;
  }
}

// Notes how far apart in true time the sources have been read.
class WatchedMatch final : public Match {
 public:
  explicit WatchedMatch(const Scene& scene) : inner_(match_of(scene)), frames_(scene.sources.size()) {}

  std::string_view name() const override { return inner_->name(); }
  Names& names() const override { return inner_->names(); }
  std::span<const Name> sources() const override { return inner_->sources(); }
  std::unique_ptr<EventCursor> read_from(std::size_t source, Seq from) const override {
    return std::make_unique<Cursor>(*this, source, inner_->read_from(source, from));
  }
  std::uint64_t widest_spread() const { return widest_; }

 private:
  struct Cursor final : EventCursor {
    Cursor(const WatchedMatch& its_match, std::size_t its_source, std::unique_ptr<EventCursor> its_inner)
        : match(&its_match), source(its_source), inner(std::move(its_inner)) {}

    const Event* next() override {
      const Event* event = inner->next();
      if (event != nullptr) match->frames_[source] = event->frame;
      const auto [least, most] = std::minmax_element(match->frames_.begin(), match->frames_.end());
      match->widest_ = std::max(match->widest_, *most - *least);
      return event;
    }

    const WatchedMatch* match;
    std::size_t source;
    std::unique_ptr<EventCursor> inner;
  };

  std::unique_ptr<Match> inner_;
  mutable std::vector<std::uint64_t> frames_;
  mutable std::uint64_t widest_ = 0;
};

TEST(Verify, SourcesAreReadLevelWithEachOtherWhateverTheirClocksSay) {
  Scene scene = simulated({.seconds = 600});
  for (Event& event : scene.sources.at("alice")) event.time += 1e6;
  const WatchedMatch match(scene);
  verify_match(match, {}, [](const Finding&) {});
  EXPECT_LT(match.widest_spread(), scene.sources.at("server").back().frame / 8);
}

}  // namespace
}  // namespace hindsight::replay

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <limits>

#include "replay/print/verify_output.hpp"
#include "replay/shrink/shrink.hpp"
#include "replay/verify/verify.hpp"
#include "tests/replay/support/scene_match.hpp"

namespace hindsight::replay {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Lines of a script. `more` is further fields, which may replace the timeline and the input.
std::string step(std::uint64_t tick, int before, int after, std::string_view more = "") {
  return fmt::format(
      "tick_simulated timeline=hero input=go tick={} before={{\"x\":{}}} after={{\"x\":{}}} {}\n", tick,
      before, after, more);
}

// Each tick moves on by one from `x`.
std::string steps(std::uint64_t first, std::uint64_t last, int x, std::string_view more = "") {
  std::string lines;
  for (std::uint64_t tick = first; tick <= last; ++tick, ++x) lines += step(tick, x, x + 1, more);
  return lines;
}

std::string confirm(std::uint64_t tick, std::string_view more = "") {
  return fmt::format("tick_confirmed timeline=hero tick={} {}\n", tick, more);
}

std::string correct(std::uint64_t tick, int x) { return confirm(tick, fmt::format("state={{\"x\":{}}}", x)); }

std::string cue(std::string_view more) {
  return fmt::format("cue_played cue=jump phase=executed origin=predicted {}\n", more);
}

std::string client(std::string_view events, std::string_view trait = "", std::string_view name = "alice") {
  return fmt::format("{}: traits=[{}]\n{}source_stopped\n", name,
                     trait.empty() ? "" : fmt::format("\"{}\"", trait), events);
}

std::string server(std::string_view events, std::string_view trait = "") {
  return client(events, trait, "server");
}

VerifyReport report_on(const std::string& script, const VerifyOptions& options = {}) {
  return verify(Scenes(Scene::of(script)), options, {.threads = 1});
}

TEST(TickRules, AnHonestCorrectionIsLegal) {
  EXPECT_THAT(fired(client(steps(1, 3, 0) + correct(1, 50) + steps(2, 4, 50)) +
                    server(step(1, 0, 1) + steps(2, 4, 50))),
              IsEmpty());
}

TEST(TickRules, NondeterminismNamesTheFieldAndCitesBothSteps) {
  const VerifyReport report = report_on(client(step(7, 0, 1) + step(7, 0, 5, "input=other") + step(7, 0, 2)));
  EXPECT_THAT(
      finding_text(report.findings.at(0), false),
      testing::AllOf(HasSubstr("error[nondeterminism]: tick 7 of hero gave two results"), HasSubstr("#2 "),
                     Not(HasSubstr("#3 ")), HasSubstr("#4 "), HasSubstr("x 1 against 2")));
  EXPECT_THAT(report_json(report),
              testing::AllOf(HasSubstr(R"("tick":7,"timeline":"hero")"), HasSubstr(R"("fields":["x"])")));
}

TEST(TickRules, APredictionThatWasReplacedIsStillHeldAgainstTheServer) {
  const std::string alice = client(steps(1, 2, 0) + correct(1, 50) + step(2, 50, 51));
  EXPECT_THAT(fired(alice + server(step(2, 1, 9))), ElementsAre("nondeterminism"));
  EXPECT_THAT(first_help(alice + server(step(2, 1, 9))), HasSubstr("the trait own_mutators"));
  EXPECT_THAT(fired(alice + server(step(2, 1, 9), "own_mutators")), IsEmpty());
}

TEST(TickRules, OnlyTheFirstWrongTickIsReportedWithACountOfTheRest) {
  const VerifyReport report =
      report_on(client(steps(1, 50, 0) + confirm(50)) + client(steps(1, 50, 100) + confirm(50), "", "bob"));
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].rule->name, "desync");
  EXPECT_EQ(report.findings[0].subject.number, 1U);
  EXPECT_EQ(report.findings[0].repeats, 49U);
}

TEST(TickRules, AMistakeInOtherFieldsOrOfAnotherVariantIsNotCountedWithTheFirst) {
  const auto twice = [](std::uint64_t tick, std::string_view second) {
    return step(tick, 0, 0, R"(after={"a":0,"b":0,"c":0})") +
           step(tick, 0, 0, fmt::format("after={}", second));
  };
  const auto bugs_in = [](const std::string& script) {
    std::vector<std::string> bugs;
    for (const Finding& finding : report_on(script).findings)
      bugs.push_back(fmt::format("{} +{}", finding.bug_name(), finding.repeats));
    return bugs;
  };
  EXPECT_THAT(bugs_in(server(twice(1, R"({"a":0,"b":1,"c":0})") + twice(2, R"({"a":1,"b":1,"c":0})") +
                             twice(3, R"({"a":0,"b":0,"c":1})"))),
              ElementsAre("nondeterminism field=b +1", "nondeterminism field=c +0"));
  EXPECT_THAT(bugs_in(server(steps(1, 2, 0) + confirm(1) + confirm(3) + confirm(4))),
              ElementsAre("wrong-ack variant=behind +0", "wrong-ack variant=ahead +1"));
}

TEST(TickRules, PeersThatConfirmDifferentTicksWithAStateAreStillCompared) {
  const std::string peers =
      client(steps(1, 2, 0) + correct(2, 2)) + client(steps(1, 3, 100) + correct(3, 103), "", "bob");
  EXPECT_THAT(fired(peers), ElementsAre("desync"));
  EXPECT_THAT(fired(peers + server("")), IsEmpty())
      << "a server's state says nothing of the guesses before it";
}

TEST(TickRules, ACorrectionThatComesBeforeTheNextTickMustBeWhereThatTickBegins) {
  const std::string ignored = step(1, 0, 1) + correct(1, 50) + step(2, 1, 2, "frame=1");
  EXPECT_THAT(fired(client(ignored)), ElementsAre("missed-correction"));
  EXPECT_THAT(fired(client(ignored + step(2, 50, 51))), IsEmpty());
  EXPECT_THAT(fired(client(ignored, "tolerates_error")), IsEmpty());
}

TEST(TickRules, AServersCueIsNotJudgedIfItCouldBeAnyClients) {
  const std::string played = cue("origin=authority timeline=hero tick=1");
  const std::string first = step(1, 0, 1, "client=alice") + played;
  EXPECT_THAT(fired(server(first + first)), ElementsAre("replayed-cue"));
  const std::string both = server(first + step(1, 0, 1, "client=bob") + played);
  EXPECT_THAT(fired(both), IsEmpty());
  EXPECT_THAT(skipped_in(both), Contains(HasSubstr("whose name several clients use")));
}

TEST(TickRules, PeersThatPartedOverAnInputAreNotAlsoInDesyncUntilTheyHaveMetAgain) {
  const std::string alice = client(steps(1, 4, 0) + confirm(4));
  const std::string parted = step(1, 0, 7, "input=other") + step(2, 7, 8);
  EXPECT_THAT(fired(alice + client(parted + confirm(2), "", "bob")), ElementsAre("input-mismatch"));
  EXPECT_THAT(fired(alice + client(parted + step(3, 8, 3) + step(4, 3, 9) + confirm(4), "", "bob")),
              ElementsAre("input-mismatch", "desync", "nondeterminism"));
}

TEST(TickRules, AnInputThatIsNotYetConfirmedIsOnlyAGuess) {
  EXPECT_THAT(fired(client(step(1, 0, 1) + confirm(1)) + client(step(1, 0, 7, "input=other"), "", "bob")),
              IsEmpty());
}

TEST(TickRules, ClientsThatAServerNamesAreNotPeersThoughTheirTimelinesShareAName) {
  const std::string clients =
      client(step(1, 0, 1) + confirm(1)) + client(step(1, 0, 7, "input=other") + confirm(1), "", "bob");
  const std::string both = server(step(1, 0, 1, "client=alice") + step(1, 0, 7, "input=other client=bob"));
  EXPECT_THAT(report_on(clients + both).findings, IsEmpty());
  EXPECT_THAT(report_on(clients + server(step(1, 0, 1, "client=carol"))).findings, IsEmpty());
  EXPECT_EQ(report_on(clients + server("")).findings.size(), 1U);
}

TEST(TickRules, AServerMayLoseOrMakeUpInputsOnlyWithItsTrait) {
  const std::string alice = client(steps(1, 4, 0) + correct(4, 4));
  const std::string lossy = step(1, 0, 1) + step(3, 1, 2, "input=none") + confirm(4);
  for (const Finding& finding : findings_of(Scene::of(alice + server(lossy))))
    EXPECT_THAT(finding.help, HasSubstr("the trait lossy_inputs"));
  EXPECT_THAT(fired(alice + server(lossy)), ElementsAre("input-mismatch", "tick-skipped", "wrong-ack"));
  EXPECT_THAT(fired(alice + server(lossy, "lossy_inputs")), IsEmpty());
}

TEST(TickRules, AServerMayRewindBehindAnAcknowledgementOnlyWithItsTrait) {
  const std::string rewinding = steps(1, 3, 0) + confirm(3) + steps(2, 4, 20) + confirm(4);
  EXPECT_THAT(fired(server(rewinding)), ElementsAre("confirmed-reopened"));
  EXPECT_THAT(first_help(server(rewinding)), HasSubstr("the trait rewinds"));
  EXPECT_THAT(fired(server(rewinding, "rewinds")), IsEmpty());
}

TEST(TickRules, AServerMayRetryATickButNotApplyItTwice) {
  EXPECT_THAT(fired(server(steps(1, 2, 0) + step(2, 1, 2) + step(3, 2, 3))), IsEmpty());
  EXPECT_THAT(fired(server(steps(1, 3, 0) + step(2, 3, 4) + step(4, 4, 5))),
              ElementsAre("confirmed-reopened"));
}

TEST(TickRules, AnAcknowledgementFindsItsTimelineWhicheverEventsNameTheClient) {
  EXPECT_THAT(fired(server(confirm(0) + steps(1, 2, 0) + confirm(2, "client=alice"))), IsEmpty());
  EXPECT_THAT(fired(server(steps(1, 2, 0) + confirm(1, "client=alice"))), ElementsAre("wrong-ack"));
  EXPECT_THAT(fired(server(steps(1, 2, 0, "client=alice") + confirm(1))), ElementsAre("wrong-ack"));
  EXPECT_THAT(fired(server(confirm(0) + steps(1, 2, 0, "client=alice") + confirm(1))),
              ElementsAre("wrong-ack"));
  EXPECT_THAT(skipped_in(server(confirm(0) + steps(1, 2, 0, "client=alice") + confirm(2))),
              Not(Contains(HasSubstr("never simulated"))));
  EXPECT_THAT(skipped_in(server(confirm(0, "client=bob") + steps(1, 2, 0, "client=alice"))),
              Contains(HasSubstr("never simulated")));
}

TEST(TickRules, AnAcknowledgementThatNamesNoClientIsOfTheOneThatSteppedLast) {
  const std::string both = steps(1, 1, 0, "client=alice") + steps(1, 1, 0, "client=bob");
  EXPECT_THAT(fired(server(both + steps(2, 2, 1, "client=alice") + confirm(2))), IsEmpty());
  EXPECT_THAT(fired(server(both + steps(2, 2, 1, "client=alice") + confirm(1))), ElementsAre("wrong-ack"));
}

TEST(TickRules, AReplayMustBeginAtTheTickAfterTheConfirmedState) {
  const std::string corrected = steps(1, 4, 0) + correct(2, 50);
  EXPECT_THAT(fired(client(corrected + steps(2, 4, 50))), Contains("confirmed-reopened"));
  EXPECT_THAT(fired(client(corrected + steps(4, 4, 50))), ElementsAre("wrong-restore"));
  EXPECT_THAT(fired(client(corrected + steps(3, 4, 2))), ElementsAre("missed-correction"));
  EXPECT_THAT(fired(client(corrected + steps(3, 4, 50, "frame=1"))), ElementsAre("missed-correction"));
}

TEST(TickRules, ACorrectionIsOwedOnlyIfLaterTicksRestOnAnotherState) {
  EXPECT_THAT(fired(client(steps(1, 2, 0) + correct(2, 50) + step(3, 50, 51, "frame=1"))), IsEmpty());
  EXPECT_THAT(fired(client(steps(1, 3, 0) + correct(1, 50) + correct(2, 2))), IsEmpty());
  const std::string replayed = steps(1, 2, 0) + correct(1, 50) + step(2, 50, 51);
  EXPECT_THAT(fired(client(replayed + correct(1, 50))), IsEmpty());
  EXPECT_THAT(fired(client(replayed + correct(1, 1))), ElementsAre("missed-correction"));
  EXPECT_THAT(fired(client(replayed + correct(1, 1), "tolerates_error")), IsEmpty());
}

TEST(TickRules, AShortReplayIsOneFindingWhereverTheGameGoesOn) {
  const std::string cut_short = steps(1, 4, 0) + correct(1, 50) + step(2, 50, 51);
  EXPECT_THAT(fired(client(cut_short + steps(3, 5, 51, "frame=1"))), ElementsAre("short-replay"));
  EXPECT_THAT(fired(client(cut_short + step(5, 4, 5, "frame=1"))), ElementsAre("short-replay"));
  EXPECT_THAT(fired(client(cut_short + step(5, 4, 5))), ElementsAre("tick-skipped"));
  EXPECT_THAT(fired(client(cut_short + correct(4, 53))), IsEmpty());
  EXPECT_THAT(fired("alice:\n" + cut_short), IsEmpty()) << "a frame that is cut off never ends";
}

TEST(TickRules, AClientMayGoOnFromAConfirmedTickThatItNeverSimulated) {
  EXPECT_THAT(fired(client(steps(1, 2, 0) + correct(9, 50) + step(10, 50, 51))), IsEmpty());
  EXPECT_THAT(fired(client(steps(1, 2, 0) + confirm(4) + steps(3, 5, 2))), IsEmpty());
}

TEST(TickRules, InterleavedReplayTurnsOffTheRulesOnOrderAndSaysSo) {
  const std::string mixed = steps(1, 3, 0) + correct(1, 50) + step(4, 3, 4, "frame=1") + step(2, 50, 51) +
                            step(5, 4, 5) + confirm(0);
  for (const Finding& finding : findings_of(Scene::of(client(mixed))))
    EXPECT_THAT(finding.help, HasSubstr("interleaved_replay"));
  EXPECT_THAT(fired(client(mixed)), ElementsAre("missed-correction", "tick-skipped", "confirmed-reopened"));
  EXPECT_THAT(fired(client(mixed, "interleaved_replay")), IsEmpty());
  EXPECT_THAT(skipped_in(client(mixed, "interleaved_replay")),
              Contains("alice has the trait interleaved_replay: confirmed-reopened missed-correction "
                       "short-replay tick-skipped wrong-restore"));
}

TEST(TickRules, ACueMayPlayAgainForAnotherTickOrActorOrOnceItIsTakenBack) {
  const std::string first = cue("timeline=hero tick=0");
  EXPECT_THAT(fired(client(first + cue("timeline=hero tick=1") + cue("timeline=hero tick=0 actor=ogre") +
                           cue("timeline=ogre tick=0"))),
              IsEmpty());
  EXPECT_THAT(fired(client(first + cue("phase=removed") + first)), IsEmpty());
  const std::string taken_back = first + cue("phase=removed timeline=hero tick=0");
  EXPECT_THAT(fired(client(taken_back + taken_back)), IsEmpty());
  EXPECT_THAT(fired(client(first + cue("phase=removed timeline=hero tick=5") + first)),
              ElementsAre("replayed-cue"));
}

TEST(TickRules, AfterAGapNothingIsConcludedFromWhatIsMissing) {
  const std::string gap = steps(1, 2, 0) + step(9, 70, 71, "seq=20") + confirm(9);
  EXPECT_THAT(fired(client(gap) + server(step(9, 0, 1, "input=other"))), ElementsAre("sequence-gap"));
  EXPECT_THAT(skipped_in(client(gap)),
              Contains("alice has a gap in seq: desync input-mismatch missed-correction short-replay "
                       "tick-skipped wrong-ack wrong-restore"));
}

TEST(TickRules, AfterAWorldEndsItsTicksMayGoOnOrStartOver) {
  const std::string ended = steps(1, 3, 0) + cue("timeline=hero tick=1") + correct(1, 50) + "world_ended\n";
  EXPECT_THAT(fired(client(ended + steps(8, 9, 70) + confirm(9)) + server(step(9, 0, 1, "input=other"))),
              ElementsAre("input-mismatch"));
  const std::string again =
      client(ended + correct(0, 0) + step(1, 0, 9) + cue("timeline=hero tick=1")) + server(steps(1, 3, 0));
  EXPECT_THAT(fired(again), IsEmpty());
  EXPECT_THAT(skipped_in(again), Contains(HasSubstr("alice counted a timeline's ticks anew")));
}

TEST(TickRules, OneSourceMayUseBothModels) {
  EXPECT_THAT(
      fired(client(step(1, 0, 1) +
                   "activation_requested key=1\nactivation_confirmed key=1\nactivation_rejected key=1\n" +
                   step(3, 1, 2))),
      ElementsAre("double-verdict 1", "tick-skipped"));
}

TEST(TickReport, EachModelIsSilentOnWhatItCouldNotCheckOfTheOthersSources) {
  const std::string peer = step(1, 0, 1) + confirm(1, "frame=1");
  EXPECT_EQ(unchecked_text(report_on(client(peer) + client(peer, "", "bob"))), "");
  EXPECT_THAT(unchecked_text(report_on("alice: partial=true\nactivation_requested key=1\n")),
              Not(HasSubstr("desync")));
}

TEST(TickReport, ABugIsKnownByItsFieldAndNotByItsTimelineTickOrEntity) {
  const auto bug_in = [](std::string_view timeline, int tick, std::string_view state) {
    const auto result = [&](int value) {
      return step(static_cast<std::uint64_t>(tick), 0, 0,
                  fmt::format("timeline={} after={}", timeline, fmt::format(fmt::runtime(state), value)));
    };
    return findings_of(Scene::of(client(result(1) + result(2)))).at(0).bug_name();
  };
  EXPECT_EQ(bug_in("hero", 1, R"({{"cooldown":{}}})"), "nondeterminism field=cooldown");
  EXPECT_EQ(bug_in("p7", 90, R"({{"units":[0,{{"cooldown":[{}]}}]}})"), "nondeterminism field=cooldown");
  EXPECT_EQ(bug_in("hero", 1, R"({{"scores":{{"p12":{}}}}})"), "nondeterminism field=scores");
  EXPECT_EQ(bug_in("hero", 1, "{}"), "nondeterminism");
}

TEST(TickReport, AFindingHasTheTimeOfItsEventThoughItIsToldAtTheEnd) {
  const VerifyReport report = report_on(client(
      step(1, 0, 1, "time=2") + step(3, 1, 2, "time=3") + step(3, 1, 9, "time=4") +
      cue("timeline=hero tick=1") + cue("timeline=hero tick=1 time=5") + confirm(3) + confirm(1, "time=6")));
  std::vector<double> seconds;
  seconds.reserve(report.findings.size());
  for (const Finding& finding : report.findings) seconds.push_back(finding.seconds);
  EXPECT_THAT(seconds, ElementsAre(3, 4, 5, 6));
}

TEST(TickReport, TheLastLineCountsWhatEachModelJudged) {
  EXPECT_THAT(verdict_text(report_on(client(steps(1, 3, 0))), false),
              HasSubstr("match; 3 ticks simulated\n"));
  EXPECT_THAT(verdict_text(report_on(client(step(1, 0, 1) +
                                            "activation_requested key=1\nactivation_confirmed key=1\n")),
                           false),
              HasSubstr("; 1 activation confirmed and 0 rejected; 1 tick simulated\n"));
}

TEST(TickReport, SaysWhatWasNotCompared) {
  EXPECT_THAT(skipped_in(client(step(1, 0, 1) + cue("tick=1 frame=1")) +
                         server(step(1, 0, 1, "timeline=villain frame=1"))),
              ElementsAre(HasSubstr("alice confirmed no tick"),
                          HasSubstr("alice has a timeline with no other source's ticks"),
                          HasSubstr("alice played a cue that lacks its timeline or its tick"),
                          HasSubstr("server has a timeline with no other"),
                          HasSubstr("server recorded no acknowledgement")));
  EXPECT_THAT(skipped_in(client(step(1, 0, 1) + confirm(1)) + server(step(1, 0, 1))),
              Contains("alice confirmed ticks without the server's state: missed-correction"));
}

TEST(TickReport, SaysWhatCouldNotHaveBeenFound) {
  const auto unconfirmed = Contains(HasSubstr("alice went on long after its last confirmation"));
  EXPECT_THAT(skipped_in(client(steps(1, 500, 0) + confirm(1))), unconfirmed);
  EXPECT_THAT(skipped_in(client(steps(1, 500, 0) + confirm(470))), Not(unconfirmed));
  const auto apart = Contains(HasSubstr("alice never began a tick from the same state"));
  EXPECT_THAT(skipped_in(client(steps(1, 2, 0)) + server(steps(1, 2, 50))), apart);
  EXPECT_THAT(skipped_in(client(steps(1, 2, 0)) + server(step(1, 50, 51) + step(2, 1, 2))), Not(apart));
  const auto unplaced = Contains(HasSubstr("alice played a cue that lacks"));
  EXPECT_THAT(skipped_in(client(step(1, 0, 1) + cue(""))), unplaced);
  EXPECT_THAT(skipped_in(client(step(1, 0, 1) + cue("key=1"))), Not(unplaced));
}

TEST(TickReport, AMistakeDeepInAReplayShrinksToAFewEvents) {
  const std::string first = steps(1, 2000, 0) + correct(1, 50);
  for (const std::string& replay :
       {steps(2, 1999, 50), steps(2, 3, 50), steps(2, 1000, 50) + steps(1002, 2000, 1049)}) {
    const Scene scene = Scene::of(client(first + replay));
    const Finding finding = findings_of(scene).at(0);
    EXPECT_LE(shrink(*match_of(scene), finding).events, 12U) << finding.message;
  }
}

// A source that confirms each tick at once, and whose tick `wrong` has another input.
std::string long_run(std::uint64_t first, std::uint64_t last, std::uint64_t wrong = 0) {
  std::string lines;
  for (std::uint64_t tick = first; tick <= last; ++tick)
    lines += step(tick, 0, 0, tick == wrong ? "input=other" : "") + confirm(tick);
  return lines;
}

TEST(TickReport, SourcesAreComparedFarIntoAMatchOrItSaysThatTheyWereNot) {
  const std::string late_joiner =
      client(long_run(1, 10'000)) + client(long_run(5000, 10'000, 5001), "", "bob");
  EXPECT_THAT(skipped_in(late_joiner),
              Contains(HasSubstr("bob has ticks that came too far from another source's")));
  const Scene scene = Scene::of(late_joiner);
  const VerifyReport report = verify(Scenes(scene), {}, {.threads = 1});
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].subject.number, 5001U);
  EXPECT_THAT(unchecked_text(report), Not(HasSubstr("too far")));
  EXPECT_LE(shrink(*match_of(scene), report.findings[0]).events, 8U);
}

TEST(TickReport, AServerThatTakesOverFromAnotherIsComparedToo) {
  std::string first;
  std::string second;
  for (std::uint64_t tick = 1; tick <= 12'000; ++tick)
    (tick <= 1000 ? first : second) +=
        step(tick, 0, 0, tick == 3000 ? "client=alice input=other" : "client=alice");
  const VerifyReport report =
      report_on(client(long_run(1, 12'000)) + server(first) + client(second, "", "server2"));
  EXPECT_EQ(report.counts.at("input-mismatch"), 1U);
  EXPECT_THAT(unchecked_text(report), Not(HasSubstr("too far")));
}

TEST(TickReport, ATimelineThatNobodySharesHoldsUpNeitherKeysNorOtherTimelines) {
  std::string alice;
  std::string authority;
  for (std::uint64_t tick = 1; tick <= 20'000; ++tick) {
    const std::string observed = fmt::format("state_observed attributes={{\"mana\":0}} sync=t{}\n", tick);
    alice += step(tick, 0, 0, "timeline=camera") + confirm(tick, "timeline=camera") + observed;
    authority += observed;
    if (tick % 2 == 0) continue;
    alice += long_run(tick / 2, tick / 2, 1U << 30U);
    authority += long_run(tick / 2, tick / 2, 1U << 30U);
  }
  EXPECT_THAT(unchecked_text(report_on(client(alice) + server(authority))),
              testing::AllOf(Not(HasSubstr("too far")), Not(HasSubstr("sync label"))));
}

TEST(TickLimits, AHugeJumpIsOneFinding) {
  constexpr std::uint64_t kLast = std::numeric_limits<std::uint64_t>::max();
  const Scene scene =
      Scene::of(client(step(1, 0, 1) + step(1ULL << 60U, 1, 2) + step(kLast, 2, 3) + correct(kLast, 9)));
  EXPECT_THAT(findings_of(scene),
              ElementsAre(testing::Field(&Finding::message,
                                         "ticks 2 to 1152921504606846975 of hero were passed over")));
}

TEST(TickLimits, ATimelineForEveryEventIsRefusedAndEarlierFindingsStand) {
  std::string events = step(1, 0, 1) + step(3, 1, 2);
  for (int timeline = 0; timeline < 17'000; ++timeline)
    events += step(1, 0, 1, fmt::format("timeline=t{}", timeline));
  const VerifyReport report = report_on(client(events));
  EXPECT_THAT(report.matches[0].sources[0].shortfall, HasSubstr("more than 16384 timelines"));
  EXPECT_EQ(report.errors(), 1U);
  const VerifyReport set_aside = report_on(client(events), {.match_memory = 1U << 20U});
  EXPECT_THAT(set_aside.matches[0].sources[0].shortfall, HasSubstr("--match-memory"));
  EXPECT_EQ(set_aside.errors(), 1U);
}

TEST(TickLimits, ManySourcesOnManyTimelinesAreComparedUpToALimitThatIsNamed) {
  std::string events;
  for (int timeline = 0; timeline < 135; ++timeline)
    events += step(1, 0, 1, fmt::format("timeline=t{}", timeline));
  std::string script;
  for (int peer = 0; peer < 64; ++peer) script += client(events, "", fmt::format("p{}", peer));
  EXPECT_THAT(unchecked_text(report_on(script)), HasSubstr("already compares 262,144 pairs"));
}

TEST(TickLimits, AnyJsonValueWillDoButNotNoneAndNotAHugeOne) {
  const std::string start =
      R"({"source":"alice","type":"tick_simulated","timeline":"hero","tick":0,"before":0,"after":false)";
  EXPECT_THAT(Scene::from_trace(start + R"(,"input":null})").trace(),
              HasSubstr(R"("tick":0,"input":null,"before":0,"after":false)"));
  EXPECT_THAT([&] { Scene::from_trace(start + "}"); },
              testing::ThrowsMessage<Error>(HasSubstr("\"input\" is missing")));
  EXPECT_THAT([&] { Scene::from_trace(start + R"(,"input":")" + std::string(300'000, 'x') + "\"}"); },
              testing::ThrowsMessage<Error>(HasSubstr("past 256 KiB")));
}

}  // namespace
}  // namespace hindsight::replay

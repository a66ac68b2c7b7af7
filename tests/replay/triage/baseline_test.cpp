#include <gmock/gmock.h>

#include "replay/baseline/baseline_file.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/verify/verify.hpp"
#include "tests/replay/support/scene_match.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Baselines : public testing::Test {
 protected:
  BaselineFile read(std::string_view content) const {
    return BaselineFile(test::write_file(scratch / "known", content));
  }

  static Finding skipped(const std::string& what) {
    return findings_of(Scene::of("alice:\n prediction_skipped what=" + what)).at(0);
  }

  TemporaryDirectory scratch;
};

TEST_F(Baselines, AFileReadsTheSameHoweverItWasSaved) {
  const std::string clean = "# Ours.\n\n00000000000000aB  # one\n\t0000000000000002\n";
  std::string wide = "\xFF\xFE";
  for (const char letter : clean) wide += {letter, '\0'};
  for (const std::string& content :
       {clean, wide,
        std::string("\xEF\xBB\xBF# Ours.\r\n \r\n00000000000000aB  # one\r\n\t0000000000000002")}) {
    EXPECT_THAT(read(content).fingerprints(), ElementsAre(Fingerprint{2}, Fingerprint{0xAB}));
    EXPECT_EQ(read(content).text(), clean);
  }
  EXPECT_THAT(read("").fingerprints(), testing::IsEmpty());
}

TEST_F(Baselines, ADamagedLineIsNamed) {
  for (const std::string line :
       {"<<<<<<< HEAD", "000000000000001", "00000000000000001", "000000000000000g", "-000000000000001",
        "0000000000000001 0000000000000002", "policy-race # all"}) {
    EXPECT_THAT(test::error_of([&] { read("# Ours.\n" + line + "\n"); }),
                HasSubstr("known:2: \"" + line.substr(0, 11)))
        << line;
  }
}

TEST_F(Baselines, ANameCannotAddALineOfItsOwn) {
  BaselineFile file;
  file.add(skipped(R"(x\n0000000000000001)"));
  EXPECT_EQ(read(file.text()).fingerprints().size(), 1U);
}

TEST_F(Baselines, WhatPeopleWroteStaysWithItsBugAndNewBugsGoInOrder) {
  const auto line = [](const std::string& what) {
    return to_string(skipped(what).fingerprint()) + "  # prediction-skipped what=" + what;
  };
  BaselineFile file = read("# Ours.\n\n# Fixed soon.\n" + line("b") + "\n# On purpose.\n" + line("d") +
                           ", says Ann\n\n# The end.\n");
  for (const char* what : {"e", "d", "a", "c"}) file.add(skipped(what));
  Baseline kept = file.fingerprints();
  kept.erase(skipped("b").fingerprint());
  file.keep_only(kept);
  EXPECT_EQ(file.text(), "# Ours.\n\n" + line("a") + "\n" + line("c") + "\n# On purpose.\n" + line("d") +
                             ", says Ann\n" + line("e") + "\n\n# The end.\n");
}

TEST_F(Baselines, KnownBugsDoNotFailButAreCountedAndDoNotHideAnIncompleteMatch) {
  const Scenes matches(Scene::of("alice:\n key_caught_up key=8\n key_caught_up key=9"));
  const Baseline baseline = {verify(matches, {}).findings.at(0).fingerprint(), Fingerprint{1}};
  const VerifyReport report = verify(matches, {}, {.baseline = &baseline});
  EXPECT_FALSE(fails(report, {.warning = true}));
  EXPECT_TRUE(fails(report, {.incomplete = true}));
  EXPECT_THAT(
      report_text(report, false),
      HasSubstr("left out 2 findings of 1 known bug; 1 of its bugs did not show\nincomplete: 0 new errors"));
  EXPECT_THAT(report_json(report),
              HasSubstr(R"("known":{"findings":2,"bugs":1,"unseen":["0000000000000001"]},"findings":[])"));
  EXPECT_THAT(report_junit(report, {}),
              testing::AllOf(HasSubstr("<skipped"), HasSubstr("left out 2 known findings")));
}

}  // namespace
}  // namespace hindsight::replay

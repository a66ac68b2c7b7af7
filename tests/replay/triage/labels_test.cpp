#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;

class AddLabel : public testing::Test {
 protected:
  TemporaryDirectory scratch;
  std::string log = scratch / "log";
  std::string lines =
      R"({"source":"alice","type":"source_started","role":"client","labels":{"build":"old","os":"x"},"wall_time":"2025-03-14T09:00:00Z"}
{"source":"alice","type":"prediction_skipped","actor":"hero","what":"heal","time":2.5}
{"source":"bob","type":"note","text":"joined late"}
)";
  std::string trace = write_file(scratch / "trace.jsonl", lines);
  static constexpr const char* kLabels = R"("labels":{"build":"1=2","os":"x"})";
};

TEST_F(AddLabel, ImportReplacesOneOfTheSameNameAndWarnsOfASourceWithNoStart) {
  const Ran ran = run_hindsight({"import", trace, "--log", log, "--add-label", "build=1=2"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr(R"(cannot be given a label: "bob" in match "default")"));
  EXPECT_THAT(run_hindsight({"verify", log, "--format", "json", "--label", "build=1=2"}).out,
              HasSubstr(kLabels));
}

TEST_F(AddLabel, WhatIsPublishedCarriesItIntoLiveFindings) {
  RecorderProcess recorder(log);
  const std::vector<std::string> publish = {"publish",           "-",           "--to",
                                            recorder.endpoint(), "--add-label", "build=1=2"};
  for (const std::string how : {"whole", "follow"}) {
    std::vector<std::string> words = publish;
    words.insert(words.end(), {"--as-match", how});
    if (how == "follow") words.emplace_back("--follow");
    const Ran ran = run_hindsight(words, lines);
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.err, HasSubstr("cannot be given a label"));
    std::string live;
    ASSERT_TRUE(eventually([&] {
      live =
          run_hindsight({"subscribe", recorder.endpoint(), "--findings", "--no-follow", "--match", how}).out;
      return live.find("prediction-skipped") != std::string::npos;
    }));
    EXPECT_THAT(live, HasSubstr(R"("fingerprint":")"));
    EXPECT_THAT(live, HasSubstr(R"("what":"heal",)" + std::string(kLabels) +
                                R"(,"wall_time":"2025-03-14T09:00:02.500Z")"));
  }
  EXPECT_EQ(recorder.stop(SIGTERM), 0);
}

TEST_F(AddLabel, OneSeedUnderTwoLabelsIsTwoMatches) {
  for (const char* build : {"build=1", "build=2", "build=2"})
    ASSERT_EQ(run_hindsight({"simulate", "--log", log, "--seconds", "1", "--add-label", build}).status, 0);
  EXPECT_THAT(run_hindsight({"verify", log}).out, HasSubstr("of 2 matches"));
  EXPECT_THAT(run_hindsight({"verify", log, "--label", "build=2"}).out, HasSubstr("of 1 match;"));
}

TEST_F(AddLabel, ABadOneIsRefusedBeforeALogIsMade) {
  for (const auto& [label, cause] :
       std::map<std::string, std::string>{{"build", "NAME=VALUE"},
                                          {"build=", "neither empty"},
                                          {"=1", "neither empty"},
                                          {"os=y", "gives \"os\" twice"},
                                          {"a=\xFF", "UTF-8"},
                                          {"a=" + std::string(1025, 'x'), "1024 bytes"}}) {
    for (std::vector<std::string> words : {std::vector<std::string>{"simulate"}, {"import", trace}}) {
      words.insert(words.end(), {"--log", log, "--add-label", "os=x", "--add-label", label});
      const Ran ran = run_hindsight(words);
      EXPECT_EQ(ran.status, 2) << label;
      EXPECT_THAT(ran.err, HasSubstr(cause));
    }
  }
  EXPECT_FALSE(std::filesystem::exists(log));
}

}  // namespace
}  // namespace hindsight::test

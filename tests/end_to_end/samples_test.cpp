#include <gmock/gmock.h>
#include <simdjson.h>

#include <csignal>
#include <filesystem>

#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

void expect_answer(const Ran& ran, simdjson::dom::element expected) {
  simdjson::dom::parser parser;
  const simdjson::dom::element report = parser.parse(ran.out);
  EXPECT_EQ(ran.status, std::string_view(expected["verdict"]) == "violations" ? 1 : 0);
  for (const char* field : {"verdict", "activations"}) {
    if (expected[field].error() != simdjson::SUCCESS) continue;
    EXPECT_EQ(simdjson::minify(report[field]), simdjson::minify(expected[field]));
  }
  const simdjson::dom::array wanted = expected["findings"];
  ASSERT_EQ(simdjson::dom::array(report["findings"]).size(), wanted.size());
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    for (const auto [field, value] : simdjson::dom::object(wanted.at(index))) {
      EXPECT_EQ(simdjson::minify(report["findings"].at(index)[field]), simdjson::minify(value));
    }
  }
}

class Samples : public testing::TestWithParam<std::string> {};

TEST_P(Samples, GetTheirAnswersAndComeBackUnchangedThroughALiveRecorder) {
  const TemporaryDirectory scratch;
  RecorderProcess recorder(scratch / "log");
  const std::filesystem::path folder = HINDSIGHT_SOURCE_DIR "/tests/data/" + GetParam();
  simdjson::dom::parser parser;
  for (const auto [name, expected] :
       simdjson::dom::object(parser.load((folder / "expected.json").string()))) {
    SCOPED_TRACE(name);
    const std::string file = folder / name;
    const std::string match = std::filesystem::path(name).stem();
    expect_answer(run_hindsight({"verify", file, "--format", "json"}), expected);
    ASSERT_EQ(run_hindsight({"publish", file, "--to", recorder.endpoint(), "--as-match", match}).status, 0);
    expect_answer(run_hindsight({"verify", scratch / "log", "--match", match, "--format", "json"}), expected);
    std::string direct = run_hindsight({"export", file}).out;
    constexpr std::string_view kDefault = R"({"match":"default")";
    for (auto at = direct.find(kDefault); at != std::string::npos; at = direct.find(kDefault, at))
      direct.replace(at + 10, 7, match);
    EXPECT_EQ(run_hindsight({"export", scratch / "log", "--match", match}).out, direct);
  }
  EXPECT_EQ(recorder.stop(SIGINT), 0);
  const std::string all = run_hindsight({"export", scratch / "log"}).out;
  EXPECT_THAT(run_hindsight({"import", "-", "--log", scratch / "log"}, all).out,
              testing::StartsWith("stored 0 new events"));
  EXPECT_EQ(run_hindsight({"import", "-", "--log", scratch / "copy"}, all).status, 0);
  EXPECT_EQ(run_hindsight({"export", scratch / "copy"}).out, all);
}

INSTANTIATE_TEST_SUITE_P(, Samples, testing::Values("traces", "unreal-logs"));

}  // namespace
}  // namespace hindsight::test

#include <gmock/gmock.h>
#include <simdjson.h>

#include <filesystem>

#include "replay/print/verify_output.hpp"
#include "replay/verify/verify.hpp"
#include "tests/replay/support/scene_match.hpp"

namespace hindsight::replay {
namespace {

void expect_finding(simdjson::dom::element found, simdjson::dom::object expected) {
  for (const auto [field, value] : expected)
    EXPECT_EQ(simdjson::minify(found[field]), simdjson::minify(value)) << field;
}

TEST(Samples, EachTraceGetsItsExpectedAnswer) {
  simdjson::dom::parser expected_parser;
  const simdjson::dom::object all = expected_parser.parse(contents_of("tests/data/traces/expected.json"));
  const std::filesystem::directory_iterator files(HINDSIGHT_SOURCE_DIR "/tests/data/traces");
  EXPECT_EQ(all.size() + 1, std::distance(begin(files), end(files)));

  for (const auto [file, expected] : all) {
    SCOPED_TRACE(file);
    simdjson::dom::parser parser;
    const simdjson::dom::element report =
        parser.parse(report_json(verify(Scenes(sample(std::filesystem::path(file).stem())), {})));
    EXPECT_EQ(std::string_view(report["verdict"]), std::string_view(expected["verdict"]));
    const simdjson::dom::array findings = report["findings"];
    const simdjson::dom::array wanted = expected["findings"];
    ASSERT_EQ(findings.size(), wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) expect_finding(findings.at(i), wanted.at(i));
  }
}

}  // namespace
}  // namespace hindsight::replay

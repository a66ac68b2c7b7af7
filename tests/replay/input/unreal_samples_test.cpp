#include <simdjson.h>

#include <set>

#include "replay/input/import.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/verify/verify.hpp"
#include "storage/log/log_writer.hpp"
#include "tests/replay/input/reading.hpp"

namespace hindsight::replay {
namespace {

std::set<std::string> rules_listed(simdjson::dom::element sample, const char* field) {
  std::set<std::string> rules;
  if (sample[field].error() != simdjson::SUCCESS) return rules;
  for (const std::string_view rule : sample[field].get_array()) rules.emplace(rule);
  return rules;
}

// Each rule in `must` fires, and no other unless it is in `allow`. `side` is the source to blame, and
// `unchecked` lists rules that the report must say it could not check. The answers are model-labelled.
void expect_sample_answer(const VerifyReport& report, simdjson::dom::element sample) {
  std::set<std::string> fired;
  for (const Finding& finding : report.findings) {
    fired.emplace(finding.rule->name);
    if (sample["side"].error() != simdjson::SUCCESS) continue;
    EXPECT_EQ(finding.source, std::string_view(sample["side"]));
  }
  for (const std::string& rule : rules_listed(sample, "allow")) fired.erase(rule);
  EXPECT_EQ(fired, rules_listed(sample, "must"));
  for (const std::string& rule : rules_listed(sample, "unchecked"))
    EXPECT_THAT(report_json(report), testing::ContainsRegex(R"("rules":\[[^]]*")" + rule + "\""));
}

TEST_F(Reading, CollectedUnrealLogsGetTheirAnswersDirectlyAndAfterImport) {
  const std::string folder = HINDSIGHT_SOURCE_DIR "/tests/data/unreal-logs/collected/";
  simdjson::dom::parser parser;
  for (const auto [name, sample] : simdjson::dom::object(parser.load(folder + "expected.json"))) {
    SCOPED_TRACE(name);
    const Recording direct(std::vector{folder + std::string(name)});
    expect_sample_answer(verify(direct, {}), sample);
    const std::vector<std::string> stored{scratch / std::string(name)};
    storage::LogWriter log(stored[0]);
    import_matches(direct, log);
    expect_sample_answer(verify(Recording(stored), {}), sample);
  }
}

}  // namespace
}  // namespace hindsight::replay

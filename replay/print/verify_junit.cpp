#include <fmt/core.h>

#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/print/verify_output.hpp"

namespace hindsight::replay {

namespace {

// `text` must have been through printable(), which leaves only these and two non-characters for XML to
// refuse.
std::string xml_text(std::string_view text) {
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 3) == "\xEF\xBF\xBE" || text.substr(i, 3) == "\xEF\xBF\xBF") {
      escaped += "\xEF\xBF\xBD";
      i += 2;
    } else if (text[i] == '&' || text[i] == '<' || text[i] == '>' || text[i] == '"') {
      escaped += fmt::format("&#{};", static_cast<int>(text[i]));
    } else {
      escaped += text[i];
    }
  }
  return escaped;
}

struct Suite {
  std::string name;
  std::string cases{};
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t skipped = 0;

  void add(std::string_view title, std::string_view content) {
    ++tests;
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", name,
                         xml_text(printable(title)), content);
  }

  void fail(std::string_view title, std::string_view type, std::string_view message, std::string_view body) {
    ++failures;
    add(title, fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", type,
                           xml_text(printable(message)), xml_text(body)));
  }
};

void add_finding(Suite& suite, const Finding& finding, FailOn fail_on) {
  const std::string title = fmt::format("{} at {} #{}{}{}{}", finding.rule->name, finding.source, finding.seq,
                                        finding.key != 0 ? fmt::format(", key {}", finding.key) : "",
                                        finding.topic.empty() ? "" : ", ", finding.topic);
  const std::string body = finding_text(finding, false);
  if (finding.severity == Severity::error || fail_on == FailOn::warning) {
    suite.fail(title, finding.rule->name, finding.message, body);
  } else {
    suite.add(title, fmt::format("<system-out>{}</system-out>", xml_text(body)));
  }
}

// It fails only if no finding's case does, which happens when they were all omitted.
void add_verdict(Suite& suite, const MatchSummary& match, FailOn fail_on) {
  const Verdict verdict = match.verdict();
  std::string message = fmt::format("{}: {} and {}", to_string(verdict), counted(match.errors, "error"),
                                    counted(match.warnings, "warning"));
  for (const SourceSummary& source : match.sources) {
    if (!source.shortfall.empty()) message += fmt::format("; {} {}", source.name, source.shortfall);
  }
  if (fails(match, fail_on)) {
    if (suite.failures == 0) suite.fail("verdict", to_string(verdict), message, "");
  } else if (verdict == Verdict::incomplete) {
    ++suite.skipped;
    suite.add("verdict", fmt::format(R"(<skipped message="{}"/>)", xml_text(printable(message))));
  } else {
    suite.add("verdict", "");
  }
}

}  // namespace

std::string report_junit(const VerifyReport& report, FailOn fail_on) {
  std::string suites;
  std::size_t tests = 0;
  std::size_t failures = 0;
  auto finding = report.findings.begin();
  for (const MatchSummary& match : report.matches) {
    Suite suite{xml_text(printable(match.name))};
    for (; finding != report.findings.end() && finding->match == match.name; ++finding) {
      add_finding(suite, *finding, fail_on);
    }
    add_verdict(suite, match, fail_on);
    suites += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n{}  "
        "</testsuite>\n",
        suite.name, suite.tests, suite.failures, suite.skipped, suite.cases);
    tests += suite.tests;
    failures += suite.failures;
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites name=\"hindsight verify\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n{}</testsuites>\n",
      tests, failures, suites);
}

}  // namespace hindsight::replay

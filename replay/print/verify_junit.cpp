#include <fmt/format.h>
#include <pugixml.hpp>

#include <sstream>

#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/print/verify_output.hpp"

namespace hindsight::replay {
namespace {

// All text goes through printable(), which leaves no character that XML forbids.
void set(pugi::xml_node node, const char* name, std::string_view text) {
  node.append_attribute(name) = printable(text).c_str();
}

class Suite {
 public:
  Suite(pugi::xml_node root, const MatchSummary& match)
      : node_(root.append_child("testsuite")), match_(&match) {}

  void add_finding(const Finding& finding, FailOn fail_on) {
    const Subject& subject = finding.subject;
    pugi::xml_node test =
        add_case(fmt::format("{} at {} #{}{}{}{}", finding.rule->name, finding.source, finding.seq,
                             subject.kind.empty() ? "" : fmt::format(", {} {}", subject.kind, subject.number),
                             finding.topic.empty() ? "" : ", ", finding.topic));
    const bool is_failure = finding.severity == Severity::error || fail_on.warning;
    const pugi::xml_node body =
        is_failure ? fail(test, finding.rule->name, finding.message) : test.append_child("system-out");
    body.text() = finding_text(finding, false).c_str();
  }

  // It fails only if no finding's case does, which happens when they were all omitted.
  void add_verdict(FailOn fail_on) {
    const Verdict verdict = match_->verdict();
    std::string message = fmt::format("{}: {} and {}", to_string(verdict), counted(match_->errors, "error"),
                                      counted(match_->warnings, "warning"));
    for (const SourceSummary& source : match_->sources) {
      if (!source.shortfall.empty()) message += fmt::format("; {} {}", source.name, source.shortfall);
    }
    if (fails(*match_, fail_on)) {
      if (failures == 0) fail(add_case("verdict"), to_string(verdict), message);
    } else if (verdict == Verdict::incomplete) {
      ++skipped_;
      set(add_case("verdict").append_child("skipped"), "message", message);
    } else {
      add_case("verdict");
    }
  }

  // Call it last.
  void close() {
    std::string notes;
    if (const auto side = match_->absent_side())
      notes += fmt::format("not checked in full: the {} is absent\n", to_string(*side));
    for (const SourceSummary& source : match_->sources) {
      for (const Skipped& each : source.skipped)
        notes += "not checked in full: " + printable(skipped_text(source.name, each)) + "\n";
    }
    if (match_->known != 0)
      notes += fmt::format("the baseline left out {}\n", counted(match_->known, "known finding"));
    if (!notes.empty()) node_.append_child("system-out").text() = notes.c_str();
    set(node_, "name", match_->name);
    node_.append_attribute("tests") = tests;
    node_.append_attribute("failures") = failures;
    node_.append_attribute("errors") = 0;
    node_.append_attribute("skipped") = skipped_;
  }

  std::size_t tests = 0;
  std::size_t failures = 0;

 private:
  pugi::xml_node add_case(std::string_view title) {
    ++tests;
    const pugi::xml_node test = node_.append_child("testcase");
    set(test, "classname", match_->name);
    set(test, "name", title);
    return test;
  }

  pugi::xml_node fail(pugi::xml_node test, std::string_view type, std::string_view message) {
    ++failures;
    const pugi::xml_node failure = test.append_child("failure");
    set(failure, "type", type);
    set(failure, "message", message);
    return failure;
  }

  pugi::xml_node node_;
  const MatchSummary* match_;
  std::size_t skipped_ = 0;
};

}  // namespace

std::string report_junit(const VerifyReport& report, FailOn fail_on) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");
  pugi::xml_node root = document.append_child("testsuites");
  std::size_t tests = 0;
  std::size_t failures = 0;
  auto finding = report.findings.begin();
  for (const MatchSummary& match : report.matches) {
    Suite suite(root, match);
    for (; finding != report.findings.end() && finding->match == match.name; ++finding)
      suite.add_finding(*finding, fail_on);
    suite.add_verdict(fail_on);
    suite.close();
    tests += suite.tests;
    failures += suite.failures;
  }
  set(root, "name", "hindsight verify");
  root.append_attribute("tests") = tests;
  root.append_attribute("failures") = failures;
  root.append_attribute("errors") = 0;
  std::ostringstream text;
  document.save(text, "  ");
  return std::move(text).str();
}

}  // namespace hindsight::replay

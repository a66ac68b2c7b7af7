#pragma once

#include <cstdint>
#include <string>

#include "base/json/json_writer.hpp"
#include "replay/verify/verify_report.hpp"

// The forms in which `verify` reports. Text is safe for a terminal.
namespace hindsight::replay {

// What counts as a failure besides an error.
struct FailOn {
  bool warning = false;
  bool incomplete = false;
};

bool fails(const MatchSummary& match, FailOn fail_on);
bool fails(const VerifyReport& report, FailOn fail_on);

// The first line of finding_text(), with no newline.
std::string headline_text(const Finding& finding, bool colour);
std::string finding_text(const Finding& finding, bool colour);
// "alice has no clock (3 times)", with the user's text not yet safe for a terminal.
std::string skipped_text(std::string_view source, const Skipped& skipped);
// Notes on what could not be checked.
std::string unchecked_text(const VerifyReport& report);
// "the baseline left out 12 findings of 2 known bugs".
std::string known_text(const KnownBugs& known);
// The notes, what a baseline left out, and the verdict.
std::string verdict_text(const VerifyReport& report, bool colour);
// Every finding that was kept, errors first, then the verdict.
std::string report_text(const VerifyReport& report, bool colour);

void write_evidence(JsonWriter& out, const Evidence& evidence);
// As the field `labels`.
void write_labels(JsonWriter& out, const Labels& labels);
void write_finding(JsonWriter& out, const Finding& finding);
// Fields of an open object: the verdict and the counts, and then all that was not checked or was left out.
void write_totals(JsonWriter& out, const VerifyReport& report);
void write_limits(JsonWriter& out, const VerifyReport& report);
std::string report_json(const VerifyReport& report);

// A suite for each match, with a case for each finding and one for the verdict.
std::string report_junit(const VerifyReport& report, FailOn fail_on);

}  // namespace hindsight::replay

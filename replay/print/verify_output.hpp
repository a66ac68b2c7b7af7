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

std::string finding_text(const Finding& finding, bool colour);
// "alice has no clock (3 times)", with the user's text not yet safe for a terminal.
std::string skipped_text(std::string_view source, const Skipped& skipped);
// Notes on what could not be checked.
std::string unchecked_text(const VerifyReport& report);
// Those notes, and the verdict.
std::string verdict_text(const VerifyReport& report, bool colour);
// Every finding, then the verdict.
std::string report_text(const VerifyReport& report, bool colour);

void write_evidence(JsonWriter& out, const Evidence& evidence);
void write_finding(JsonWriter& out, const Finding& finding);
std::string report_json(const VerifyReport& report);

// A suite for each match, with a case for each finding and one for the verdict.
std::string report_junit(const VerifyReport& report, FailOn fail_on);

}  // namespace hindsight::replay

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include <hindsight/test_kit/report.hpp>

#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "test_kit/verifier/invariant_model.hpp"

namespace hindsight::test_kit {
namespace {

void print_findings(std::ostream& out, const std::vector<Finding>& findings) {
  constexpr std::size_t kShown = 3;
  std::map<std::string_view, std::uint64_t> others;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (i < kShown) {
      out << findings[i].text << '\n';
    } else {
      ++others[findings[i].rule];
    }
  }
  for (const auto& [rule, count] : others)
    out << "and " << counted(count, "more finding") << " of " << rule << '\n';
}

void print_shrunk_trace(std::ostream& out, const Report& report) {
  constexpr std::size_t kLongestShown = 200;
  const std::size_t events = std::ranges::count(report.shrunk_trace, '\n');
  if (events == 0) return;
  out << "the first finding comes down to " << counted(events, "event");
  if (events > kLongestShown) {
    out << ", which Report::shrunk_trace holds\n";
  } else if (report.findings.empty() || report.findings.front().rule != kInvariantRule.name) {
    out << ", for `hindsight verify` or `hindsight view`:\n" << report.shrunk_trace;
  } else {
    out << ", for `hindsight view` (`hindsight verify` knows no invariants):\n" << report.shrunk_trace;
  }
}

void print_totals(std::ostream& out, const Report& report) {
  out << fmt::format("{}: {} of {}; {} confirmed and {} rejected\n", report ? "clean" : "failed",
                     counted(report.events, "event"), counted(report.matches, "match", "matches"),
                     counted(report.confirmed, "activation"), grouped(report.rejected));
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Report& report) {
  print_findings(out, report.findings);
  for (const std::string& problem : report.problems) out << "problem: " << printable(problem) << '\n';
  print_shrunk_trace(out, report);
  for (const auto& [rule, count] : report.warnings)
    out << "note: " << counted(count, "warning") << " of " << rule << '\n';
  for (const std::string& note : report.notes) out << "note: " << printable(note) << '\n';
  if (report.seed) {
    out << fmt::format(
        "seed {0} failed; to have play_seeds play only that one and save it, set HINDSIGHT_SEED={0} "
        "HINDSIGHT_TRACE=seed-{0}.jsonl\n",
        *report.seed);
  }
  print_totals(out, report);
  return out;
}

}  // namespace hindsight::test_kit

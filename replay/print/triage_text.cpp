#include <fmt/format.h>

#include <algorithm>

#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/print/paint.hpp"
#include "replay/print/triage_output.hpp"
#include "replay/print/verify_output.hpp"

namespace hindsight::replay {
namespace {

// "152 times in 8 matches, 4 players".
std::string frequency_text(const Bug& bug) {
  return fmt::format("{} in {}{}{}", bug.count == 1 ? "once" : counted(bug.count, "time"),
                     counted(bug.matches, "match", "matches"),
                     bug.players == 0 ? "" : ", " + counted(bug.players, "player"),
                     bug.repeats == 0 ? "" : ", and in " + counted(bug.repeats, "later tick"));
}

// What differs between the bug's findings: "; ability bolt, dash, leap".
std::string variety_text(const Bug& bug) {
  constexpr std::size_t kShown = Variety::kKept - 1;
  std::string text;
  for (const auto& [name, values] : bug.variety.values()) {
    if (values.size() < 2) continue;
    text += fmt::format("; {}", name);
    std::size_t shown = 0;
    for (const std::string& value : values) {
      if (shown == kShown) text += " and more";
      if (shown++ >= kShown) break;
      text += (shown == 1 ? " " : ", ") + printable(value);
    }
  }
  return text;
}

std::string sighting_text(const Sighting& sighting) {
  constexpr std::size_t kLabelsShown = 6;
  std::string text = "in match " + sighting.match;
  if (sighting.time) {
    text = format_timestamp(*sighting.time);
    text.replace(text.rfind('.'), std::string::npos, "Z");
  }
  std::size_t shown = 0;
  for (const auto& [name, value] : sighting.labels) {
    if (name == kPlayerLabel) continue;
    if (shown++ == kLabelsShown) return printable(text) + " …";
    text += fmt::format(" {}={}", name, value);
  }
  return printable(text);
}

std::string bug_text(const Triage& triage, std::size_t place, const InputWords& words, bool colour) {
  const Bug& bug = triage.bugs[place];
  std::string standing;
  for (const CohortDifference& difference : triage.differences) {
    if (!difference.is_new_or_gone(place)) continue;
    standing += "; " + paint(printable(standing_text(*triage.cohorts, difference)), kBold, colour);
  }
  const std::string first = sighting_text(bug.first);
  const std::string last = sighting_text(bug.last);
  return fmt::format("{}\n  {}  {}{}{}\n  {}\n  {}\n", headline_text(bug.example, colour),
                     to_string(bug.fingerprint), frequency_text(bug), standing, variety_text(bug),
                     first == last ? "seen " + first : fmt::format("first {}, last {}", first, last),
                     paint(command_for(bug.example, words), kCyan, colour));
}

// "4,227 findings of 6 bugs".
std::string grouping_text(const Triage& triage) {
  const VerifyReport& report = triage.report;
  return fmt::format("{} of {}", counted(report.errors() + report.warnings(), "finding"),
                     counted(triage.bugs.size(), report.known ? "new bug" : "bug"));
}

}  // namespace

std::string examples_text(const Triage& triage, std::size_t most, bool colour) {
  const std::size_t shown = std::min(most, triage.bugs.size());
  std::string text;
  for (const Bug& bug : std::span(triage.bugs).first(shown)) {
    text += finding_text(bug.example, colour);
    text += fmt::format("  {} {}, {}{}\n\n", paint("bug:", kCyan, colour), to_string(bug.fingerprint),
                        frequency_text(bug), variety_text(bug));
  }
  if (triage.report.errors() + triage.report.warnings() > shown) {
    text += fmt::format("note: there are {}, and one of {} is shown (--max-findings 0 shows all)\n",
                        grouping_text(triage),
                        shown == triage.bugs.size() ? "each" : "each of the worst " + grouped(shown));
  }
  return text + verdict_text(triage.report, colour);
}

std::string triage_text(const Triage& triage, const InputWords& words, bool colour) {
  std::string text;
  for (std::size_t place = 0; place < triage.bugs.size(); ++place)
    text += bug_text(triage, place, words, colour);
  if (triage.cohorts) text += (text.empty() ? "" : "\n") + comparison_text(triage);
  if (!text.empty()) text += "\n";
  if (!triage.bugs.empty()) text += grouping_text(triage) + "\n";
  return text + verdict_text(triage.report, colour);
}

}  // namespace hindsight::replay

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/print/paint.hpp"
#include "replay/print/verify_output.hpp"

namespace hindsight::replay {

namespace {

// The finding's own events and the state that they left, then each other source's under its name.
std::string evidence_text(const Finding& finding) {
  TextTable table("rlll");
  std::vector<std::string_view> sources;
  std::size_t frame_digits = 0;
  for (const Evidence& cited : finding.evidence)
    frame_digits = std::max(frame_digits, std::to_string(cited.frame).size());
  const auto add = [&](const Evidence& cited) {
    const std::string site = cited.site.empty() ? "" : ", at " + cited.site;
    const std::string when =
        cited.text.empty() ? ""
                           : fmt::format("frame {:<{}}  {:.3f} s", cited.frame, frame_digits, cited.time);
    table.add({fmt::format("#{}", cited.seq), when, cited.text + site,
               cited.change.empty() ? "" : "  " + cited.change});
    sources.emplace_back(cited.source);
  };
  for (const Evidence& cited : finding.evidence) {
    if (cited.source == finding.source) add(cited);
  }
  // What is said of a tick compares all the cited steps, so it follows them.
  const bool state_comes_last = finding.subject.kind == kTickSubject;
  if (!finding.state.empty() && !state_comes_last) {
    table.add({"", finding.moment, finding.state});
    sources.emplace_back(finding.source);
  }
  for (const Evidence& cited : finding.evidence) {
    if (cited.source != finding.source) add(cited);
  }
  for (const Evidence& cited : finding.related) add(cited);

  std::string text;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (i != 0 && sources[i] != sources[i - 1]) text += fmt::format("  on {}\n", printable(sources[i]));
    text += fmt::format("    {}\n", table.row(i));
  }
  if (!finding.state.empty() && state_comes_last)
    text += fmt::format("  {}{}{}\n", finding.moment, finding.moment.empty() ? "" : ": ",
                        printable(finding.state));
  if (finding.repeats != 0)
    text += fmt::format("  and {} like it\n", counted(finding.repeats, "more", "more"));
  return text;
}

std::string names_of(const std::vector<const RuleInfo*>& rules) {
  std::string text;
  for (const RuleInfo* rule : rules) text.append(text.empty() ? "" : ", ").append(rule->name);
  return text;
}

std::string incomplete_text(const VerifyReport& report) {
  constexpr std::size_t kListed = 10;
  std::string text;
  std::size_t count = 0;
  std::vector<const RuleInfo*> unchecked;
  bool is_any_cut_off = false;
  for (const MatchSummary& match : report.matches) {
    for (const SourceSummary& source : match.sources) {
      if (source.shortfall.empty()) continue;
      const auto skipped = std::ranges::find(source.skipped, source.shortfall, &Skipped::reason);
      if (skipped != source.skipped.end()) {
        is_any_cut_off |= skipped->rules.empty();
        if (skipped->rules.size() > unchecked.size()) unchecked = skipped->rules;
      }
      if (++count > kListed) continue;
      text += fmt::format("note: in match {}, {} {}\n", printable(match.name), printable(source.name),
                          printable(source.shortfall));
    }
  }
  if (count > kListed)
    text += fmt::format("note: {} not whole either\n",
                        counted(count - kListed, "more source is", "more sources are"));
  if (!unchecked.empty()) {
    text += "note: where events may be missing, these rules could not be checked:\n" +
            wrapped(names_of(unchecked), "  ");
  }
  if (is_any_cut_off) {
    text += "note: what was undecided when the recording ended could not be checked\n";
  }
  return text;
}

// One note for each reason other than a shortfall. It names the first source that the reason holds for.
std::string skipped_notes(const VerifyReport& report) {
  constexpr std::size_t kListed = 20;
  struct Group {
    std::string first;
    std::size_t others = 0;
    Skipped all;
  };
  std::map<std::string_view, Group> groups;
  for (const MatchSummary& match : report.matches) {
    for (const SourceSummary& source : match.sources) {
      for (const Skipped& skipped : source.skipped) {
        if (skipped.reason == source.shortfall) continue;
        const auto [known, is_new] = groups.try_emplace(skipped.reason);
        Group& group = known->second;
        if (is_new) {
          group = {fmt::format("in match {}, {}", match.name, source.name), 0, skipped};
          continue;
        }
        ++group.others;
        group.all.count += skipped.count;
        for (const RuleInfo* rule : skipped.rules) {
          if (std::ranges::count(group.all.rules, rule) == 0) group.all.rules.push_back(rule);
        }
      }
    }
  }
  std::string text;
  std::size_t listed = 0;
  for (const auto& [reason, group] : groups) {
    if (listed++ == kListed) return text + "note: --format json lists more that was not checked\n";
    const std::string who =
        group.first +
        (group.others == 0 ? "" : fmt::format(" (like {})", counted(group.others, "other source")));
    text += "note: " + printable(skipped_text(who, group.all));
    text += group.all.rules.empty() ? ", which no rule judged\n"
                                    : "; not checked:\n" + wrapped(names_of(group.all.rules), "  ");
  }
  if (!report.disabled.empty())
    text += "note: these rules were disabled:\n" + wrapped(names_of(report.disabled), "  ");
  return text;
}

std::string absent_text(const VerifyReport& report) {
  std::string text;
  for (const Role side : {Role::server, Role::client}) {
    const auto lacks = [&](const MatchSummary& match) { return match.absent_side() == side; };
    const auto count = std::count_if(report.matches.begin(), report.matches.end(), lacks);
    if (count == 0) continue;
    const std::string where =
        count == 1
            ? "match " + printable(std::find_if(report.matches.begin(), report.matches.end(), lacks)->name)
            : counted(count, "match", "matches");
    text += fmt::format(
        "note: the {} is absent from {}, so the rules that compare the two sides did not run:\n{}",
        to_string(side), where, wrapped(names_of(comparing_rules()), "  "));
  }
  return text;
}

std::string omitted_text(const VerifyReport& report) {
  if (report.omitted() == 0) return {};
  TextTable table("rl");
  for (const auto& [rule, count] : report.counts) table.add({grouped(count), std::string(rule)});
  return fmt::format("note: {} not shown (--max-findings 0 shows all). The totals are:\n{}",
                     counted(report.omitted(), "more finding is", "more findings are"), table.text("  "));
}

std::string judged_text(const VerifyReport& report) {
  std::string steps = counted(report.steps(), "tick") + " simulated";
  if (report.steps() != 0 && report.confirmed() + report.rejected() == 0) return steps;
  return fmt::format("{} confirmed and {} rejected{}", counted(report.confirmed(), "activation"),
                     grouped(report.rejected()), report.steps() != 0 ? "; " + steps : "");
}

}  // namespace

bool fails(const MatchSummary& match, FailOn fail_on) {
  return match.errors != 0 || (fail_on.warning && match.warnings != 0) ||
         (fail_on.incomplete && match.verdict() != Verdict::clean);
}

bool fails(const VerifyReport& report, FailOn fail_on) {
  return std::any_of(report.matches.begin(), report.matches.end(),
                     [&](const MatchSummary& match) { return fails(match, fail_on); });
}

std::string headline_text(const Finding& finding, bool colour) {
  const std::string label = fmt::format("{}[{}]", to_string(finding.severity), finding.rule->name);
  return fmt::format("{}: {}", paint(label, finding.severity == Severity::error ? kRed : kYellow, colour),
                     paint(printable(finding.message), kBold, colour));
}

std::string finding_text(const Finding& finding, bool colour) {
  std::string text = fmt::format("{}\n  match {}, {}{}{}\n", headline_text(finding, colour),
                                 printable(finding.match), printable(finding.source),
                                 finding.actor.empty() ? "" : ", actor ", printable(finding.actor));
  text += evidence_text(finding);
  text += fmt::format("  {} {}\n", paint("cause:", kCyan, colour), finding.cause);
  text += fmt::format("  {} {}\n", paint("help:", kCyan, colour), finding.help);
  return text;
}

std::string skipped_text(std::string_view source, const Skipped& skipped) {
  return fmt::format("{} {}{}", source, skipped.reason,
                     skipped.count > 1 ? fmt::format(" ({} times)", grouped(skipped.count)) : "");
}

std::string unchecked_text(const VerifyReport& report) {
  return incomplete_text(report) + absent_text(report) + skipped_notes(report);
}

std::string known_text(const KnownBugs& known) {
  const std::size_t unseen = known.unseen().size();
  return fmt::format("the baseline left out {} of {}{}", counted(known.findings(), "finding"),
                     counted(known.bugs(), "known bug"),
                     unseen == 0 ? "" : fmt::format("; {} of its bugs did not show", grouped(unseen)));
}

std::string verdict_text(const VerifyReport& report, bool colour) {
  const Verdict verdict = report.verdict();
  std::string_view style = verdict == Verdict::clean ? kGreen : kYellow;
  if (verdict == Verdict::violations) style = kRed;
  const std::string kind = report.known ? "new " : "";
  return unchecked_text(report) + (report.known ? "note: " + known_text(*report.known) + "\n" : "") +
         fmt::format("{}: {} and {} in {} of {}; {}\n", paint(to_string(verdict), style, colour),
                     counted(report.errors(), kind + "error"), counted(report.warnings(), kind + "warning"),
                     counted(report.events(), "event"), counted(report.matches.size(), "match", "matches"),
                     judged_text(report));
}

std::string report_text(const VerifyReport& report, bool colour) {
  std::string text;
  for (const Severity severity : {Severity::error, Severity::warning}) {
    for (const Finding& finding : report.findings) {
      if (finding.severity == severity) text += finding_text(finding, colour) + "\n";
    }
  }
  return text + omitted_text(report) + verdict_text(report, colour);
}

}  // namespace hindsight::replay

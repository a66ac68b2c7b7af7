#include <fmt/format.h>

#include "replay/print/verify_output.hpp"

namespace hindsight::replay {

namespace {

void write_citations(JsonWriter& out, std::string_view name, const std::vector<Evidence>& cited) {
  out.key(name).begin_array();
  for (const Evidence& evidence : cited) write_evidence(out, evidence);
  out.end_array();
}

JsonWriter& write_rules(JsonWriter& out, std::string_view name, const std::vector<const RuleInfo*>& rules) {
  out.key(name).begin_array();
  for (const RuleInfo* rule : rules) out.value(rule->name);
  return out.end_array();
}

void write_unchecked(JsonWriter& out, const VerifyReport& report) {
  out.key("unchecked").begin_array();
  if (!report.disabled.empty())
    write_rules(out.begin_object().field("reason", "disabled"), "rules", report.disabled).end_object();
  for (const MatchSummary& match : report.matches) {
    if (const auto side = match.absent_side()) {
      out.begin_object()
          .field("match", match.name)
          .field("reason", fmt::format("has no {}", to_string(*side)));
      write_rules(out, "rules", comparing_rules()).end_object();
    }
    for (const SourceSummary& source : match.sources) {
      for (const Skipped& skipped : source.skipped) {
        out.begin_object()
            .field("match", match.name)
            .field("source", source.name)
            .field("reason", skipped.reason);
        if (skipped.count != 0) out.field("count", skipped.count);
        write_rules(out, "rules", skipped.rules).end_object();
      }
    }
  }
  out.end_array();
}

void write_incomplete(JsonWriter& out, const VerifyReport& report) {
  out.key("incomplete").begin_array();
  for (const MatchSummary& match : report.matches) {
    for (const SourceSummary& source : match.sources) {
      if (source.shortfall.empty()) continue;
      out.begin_object()
          .field("match", match.name)
          .field("source", source.name)
          .field("reason", source.shortfall);
      write_rules(out, "unchecked", source.unchecked).end_object();
    }
  }
  out.end_array();
}

void write_absent(JsonWriter& out, const VerifyReport& report) {
  out.key("absent").begin_array();
  for (const MatchSummary& match : report.matches) {
    if (const auto side = match.absent_side()) {
      out.begin_object().field("match", match.name).field("side", to_string(*side)).end_object();
    }
  }
  out.end_array();
}

}  // namespace

void write_evidence(JsonWriter& out, const Evidence& evidence) {
  out.begin_object().field("source", evidence.source).field("seq", evidence.seq);
  if (!evidence.text.empty()) {
    out.field("frame", evidence.frame).field("time", evidence.time).field("text", evidence.text);
  }
  if (!evidence.change.empty()) out.field("change", evidence.change);
  if (!evidence.site.empty()) out.field("site", evidence.site);
  out.end_object();
}

void write_labels(JsonWriter& out, const Labels& labels) {
  out.key("labels").begin_object();
  for (const auto& [name, value] : labels) out.field(name, value);
  out.end_object();
}

void write_finding(JsonWriter& out, const Finding& finding) {
  out.begin_object().field("id", finding.id()).field("rule", finding.rule->name);
  out.field("severity", to_string(finding.severity)).field("match", finding.match);
  out.field("source", finding.source).field("seq", finding.seq);
  if (!finding.subject.kind.empty()) out.field(finding.subject.kind, finding.subject.number);
  if (!finding.subject.timeline.empty()) out.field("timeline", finding.subject.timeline);
  if (!finding.actor.empty()) out.field("actor", finding.actor);
  out.field("message", finding.message);
  if (!finding.state.empty()) out.field("state", finding.state);
  if (!finding.fields.empty()) {
    out.key("fields").begin_array();
    for (const std::string& field : finding.fields) out.value(field);
    out.end_array();
  }
  if (finding.repeats != 0) out.field("repeats", finding.repeats);
  out.field("fingerprint", to_string(finding.fingerprint()));
  for (const Detail& detail : finding.details) out.field(detail.name, detail.text);
  if (!finding.labels.empty()) write_labels(out, finding.labels);
  if (finding.wall_time) out.field("wall_time", format_timestamp(*finding.wall_time));
  out.field("cause", finding.cause).field("help", finding.help);
  write_citations(out, "evidence", finding.evidence);
  if (!finding.related.empty()) write_citations(out, "related", finding.related);
  out.end_object();
}

void write_totals(JsonWriter& out, const VerifyReport& report) {
  out.field("verdict", to_string(report.verdict())).field("events", report.events());
  out.field("matches", report.matches.size());
  out.key("activations").begin_object();
  out.field("confirmed", report.confirmed()).field("rejected", report.rejected()).end_object();
  out.field("errors", report.errors()).field("warnings", report.warnings());
}

void write_limits(JsonWriter& out, const VerifyReport& report) {
  write_incomplete(out, report);
  write_absent(out, report);
  write_unchecked(out, report);
  if (!report.known) return;
  out.key("known")
      .begin_object()
      .field("findings", report.known->findings())
      .field("bugs", report.known->bugs());
  out.key("unseen").begin_array();
  for (const Fingerprint fingerprint : report.known->unseen()) out.value(to_string(fingerprint));
  out.end_array().end_object();
}

std::string report_json(const VerifyReport& report) {
  std::string text;
  JsonWriter out(text);
  write_totals(out.begin_object(), report);
  out.field("omitted", report.omitted());
  out.key("counts").begin_object();
  for (const auto& [rule, count] : report.counts) out.field(rule, count);
  out.end_object();
  write_limits(out, report);
  out.key("findings").begin_array();
  for (const Finding& finding : report.findings) write_finding(out, finding);
  out.end_array().end_object();
  return text + "\n";
}

}  // namespace hindsight::replay

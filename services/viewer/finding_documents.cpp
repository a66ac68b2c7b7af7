#include <algorithm>
#include <map>

#include "replay/print/verify_output.hpp"
#include "replay/shrink/shrink.hpp"
#include "services/viewer/documents.hpp"

namespace hindsight::viewer {

namespace {

// Its place is left out if the match lacks the source.
void write_place(JsonWriter& out, const replay::MatchIndex& index, std::string_view source, Seq seq) {
  out.begin_object();
  if (const replay::Stamp* stamp = locate(index, source, seq))
    out.field("rank", stamp->rank).field("time", stamp->time);
  out.end_object();
}

// The one that it names, or else that of the key which it is about.
std::string_view actor_of(const replay::MatchIndex& index, const replay::Finding& finding) {
  if (!finding.actor.empty() || finding.key() == 0) return finding.actor;
  for (const replay::Evidence& cited : finding.evidence) {
    const replay::IndexedSource* source = source_named(index, cited.source);
    const replay::KeyEntry* key = source != nullptr ? source->key_of(source->at(cited.seq)) : nullptr;
    if (key != nullptr && key->id.number() == finding.key()) return key->actor.text();
  }
  return {};
}

void write_placed_finding(JsonWriter& out, const replay::MatchIndex& index, const replay::Finding& finding) {
  replay::write_finding(out.begin_object().key("finding"), finding);
  if (const std::string_view actor = actor_of(index, finding); !actor.empty()) out.field("actor", actor);
  if (!finding.subject.owner.empty()) out.field("client", finding.subject.owner);
  write_place(out.key("place"), index, finding.source, finding.seq);
  out.key("cited").begin_array();
  for (const auto* list : {&finding.evidence, &finding.related}) {
    for (const replay::Evidence& cited : *list) write_place(out, index, cited.source, cited.seq);
  }
  out.end_array().end_object();
}

// Fields of an open object.
void write_bug(JsonWriter& out, const replay::Bug& bug) {
  const replay::Finding& example = bug.example;
  out.field("fingerprint", to_string(bug.fingerprint)).field("rule", example.rule->name);
  out.field("severity", to_string(example.severity)).field("count", bug.count).field("players", bug.players);
  out.key("concerns").begin_array();
  for (const replay::Detail& detail : example.details) {
    if (detail.identifies) out.begin_array().value(detail.name).value(detail.text).end_array();
  }
  out.end_array();
}

void write_unchecked(JsonWriter& out, const replay::MatchSummary& summary) {
  if (const auto side = summary.absent_side()) out.field("absent", to_string(*side));
  out.key("shortfalls").begin_array();
  for (const replay::SourceSummary& source : summary.sources) {
    if (source.shortfall.empty()) continue;
    out.begin_object().field("source", source.name).field("reason", source.shortfall);
    const auto skipped = std::ranges::find(source.skipped, source.shortfall, &replay::Skipped::reason);
    out.field("unchecked", skipped != source.skipped.end() ? skipped->rules.size() : 0);
    out.field("ended", skipped == source.skipped.end()).end_object();
  }
  out.end_array().key("skipped").begin_array();
  for (const replay::SourceSummary& source : summary.sources) {
    for (const replay::Skipped& skipped : source.skipped) {
      if (skipped.reason == source.shortfall) continue;
      out.begin_object().field("source", source.name).field("reason", skipped.reason);
      out.key("rules").begin_array();
      for (const replay::RuleInfo* rule : skipped.rules) out.value(rule->name);
      out.end_array().end_object();
    }
  }
  out.end_array();
}

}  // namespace

std::string findings_document(const replay::MatchIndex& index, const Checked& checked,
                              std::span<const replay::Finding> findings) {
  std::string text;
  JsonWriter out(text);
  write_verdict(out.begin_object(), checked);
  write_unchecked(out, checked.summary);
  out.key("bugs").begin_array();
  for (const replay::Bug& bug :
       std::span(checked.bugs).first(std::min(checked.bugs.size(), kMostBugsListed))) {
    write_bug(out.begin_object(), bug);
    out.end_object();
  }
  out.end_array().key("findings").begin_array();
  for (const replay::Finding& finding : findings) write_placed_finding(out, index, finding);
  out.end_array().end_object();
  return text;
}

std::string finding_document(const replay::MatchIndex& index, const replay::Finding& finding) {
  std::string text;
  JsonWriter out(text);
  write_placed_finding(out, index, finding);
  return text;
}

std::string shrunk_document(const ListedMatch& match, const replay::Finding& finding) {
  std::string text;
  JsonWriter(text).value(replay::shrink(*match.read(), finding, match.rules()).trace);
  return text;
}

std::string bugs_document(const BugList& list, std::size_t most) {
  std::string text;
  JsonWriter out(text);
  out.begin_object().field("count", list.bugs.size()).key("bugs").begin_array();
  for (const replay::Bug& bug : std::span(list.bugs).first(std::min(list.bugs.size(), most))) {
    write_bug(out.begin_object(), bug);
    out.field("matches", bug.matches).field("message", bug.example.message).field("cause", bug.example.cause);
    out.key("examples").begin_array();
    const auto& examples = list.examples.at(bug.fingerprint);
    for (const BugList::Example& each : std::span(examples).first(std::min(examples.size(), most))) {
      out.begin_object().field("match", each.match).field("finding", each.finding);
      out.field("count", each.count).end_object();
    }
    out.end_array().end_object();
  }
  out.end_array().end_object();
  return text;
}

}  // namespace hindsight::viewer

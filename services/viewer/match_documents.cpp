#include "replay/print/verify_output.hpp"
#include "replay/shrink/shrink.hpp"
#include "schemas/events/event_fields.hpp"
#include "services/viewer/documents.hpp"

namespace hindsight::viewer {

namespace {

void write_verdict(JsonWriter& out, const Checked& checked) {
  if (!checked.problem.empty()) {
    out.field("verdict", "unreadable").field("problem", checked.problem);
    return;
  }
  out.field("verdict", to_string(checked.summary.verdict()));
  out.field("errors", checked.summary.errors).field("warnings", checked.summary.warnings);
}

void write_source(JsonWriter& out, const replay::IndexedSource& source) {
  out.begin_object().field("name", source.name.text());
  if (source.status.role) out.field("role", to_string(*source.status.role));
  out.field("stopped", source.status.stopped);
  out.field("keys", !source.keys.empty()).field("ticks", !source.tick_marks.empty());
  if (source.clock.timebase != replay::Timebase::clock)
    out.field("timedBy", source.clock.timebase == replay::Timebase::frames ? "frame" : "event");
  if (source.clock.uncertainty) out.field("uncertainty", *source.clock.uncertainty);
  out.end_object();
}

void write_slice_times(JsonWriter& out, const replay::MatchIndex& index) {
  std::vector<double> times(slice_count(index));
  for (const replay::IndexedSource& source : index.sources()) {
    for (const replay::Stamp& stamp : source.stamps) {
      if (stamp.rank % kSliceEvents == 0) times[stamp.rank / kSliceEvents] = stamp.time;
    }
  }
  out.field("duration", index.duration()).field("sliceEvents", kSliceEvents).key("sliceTimes").begin_array();
  for (const double time : times) out.value(time);
  out.end_array();
}

// Its place is left out if the match lacks the source.
void write_place(JsonWriter& out, const replay::MatchIndex& index, std::string_view source, Seq seq) {
  out.begin_object();
  if (const replay::Stamp* stamp = locate(index, source, seq))
    out.field("rank", stamp->rank).field("time", stamp->time);
  out.end_object();
}

void write_placed_finding(JsonWriter& out, const replay::MatchIndex& index, const replay::Finding& finding) {
  replay::write_finding(out.begin_object().key("finding"), finding);
  write_place(out.key("place"), index, finding.source, finding.seq);
  out.key("cited").begin_array();
  for (const auto* list : {&finding.evidence, &finding.related}) {
    for (const replay::Evidence& cited : *list) write_place(out, index, cited.source, cited.seq);
  }
  out.end_array().end_object();
}

}  // namespace

const replay::Stamp* locate(const replay::MatchIndex& index, std::string_view source, Seq seq) {
  for (const replay::IndexedSource& each : index.sources()) {
    if (each.name.text() == source && !each.stamps.empty()) return &each.at(seq);
  }
  return nullptr;
}

std::string matches_document(const Catalog::Listing& listing) {
  std::string text;
  JsonWriter out(text);
  out.begin_object().field("problem", listing.problem).key("matches").begin_array();
  for (const auto& match : listing.matches) {
    out.begin_object().field("name", match->name()).field("edition", match->edition());
    if (const auto checked = match->last_checked()) write_verdict(out, *checked);
    out.end_object();
  }
  out.end_array().end_object();
  return text;
}

std::string outline_document(const ListedMatch& match, const replay::MatchIndex& index) {
  std::string text;
  JsonWriter out(text);
  out.begin_object()
      .field("name", match.name())
      .field("edition", match.edition())
      .field("opening", !index.is_whole())
      .field("events", index.size());
  write_slice_times(out, index);
  out.key("sources").begin_array();
  for (const replay::IndexedSource& source : index.sources()) write_source(out, source);
  out.end_array().key("types").begin_array();
  for (std::size_t type = 1; type < kEventTypes; ++type) out.value(type_name(blank_event(type)));
  out.end_array().end_object();
  return text;
}

std::string findings_document(const replay::MatchIndex& index, const Checked& checked,
                              std::span<const replay::Finding> findings) {
  std::string text;
  JsonWriter out(text);
  write_verdict(out.begin_object(), checked);
  if (const auto side = checked.summary.absent_side()) out.field("absent", to_string(*side));
  out.key("shortfalls").begin_array();
  for (const replay::SourceSummary& source : checked.summary.sources) {
    if (source.shortfall.empty()) continue;
    out.begin_object().field("source", source.name).field("reason", source.shortfall);
    const auto skipped = std::ranges::find(source.skipped, source.shortfall, &replay::Skipped::reason);
    out.field("unchecked", skipped != source.skipped.end() ? skipped->rules.size() : 0);
    out.field("ended", skipped == source.skipped.end()).end_object();
  }
  out.end_array().key("skipped").begin_array();
  for (const replay::SourceSummary& source : checked.summary.sources) {
    for (const replay::Skipped& skipped : source.skipped) {
      if (skipped.reason == source.shortfall) continue;
      out.begin_object()
          .field("source", source.name)
          .field("reason", skipped.reason)
          .key("rules")
          .begin_array();
      for (const replay::RuleInfo* rule : skipped.rules) out.value(rule->name);
      out.end_array().end_object();
    }
  }
  out.end_array().key("findings").begin_array();
  for (const replay::Finding& finding : findings) write_placed_finding(out, index, finding);
  out.end_array().end_object();
  return text;
}

std::string shrunk_document(const ListedMatch& match, const replay::Finding& finding) {
  std::string text;
  JsonWriter(text).value(replay::shrink(*match.read(), finding, match.rules()).trace);
  return text;
}

}  // namespace hindsight::viewer

#include "replay/print/tick_story_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/json/json_value.hpp"
#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/ticks/values/difference.hpp"

namespace hindsight::replay {

namespace {

constexpr std::array<std::pair<const char*, std::string TickEvent::*>, 3> kTickValues = {
    {{"input", &TickEvent::input}, {"before", &TickEvent::before}, {"after", &TickEvent::after}}};

// A confirmation's state stands where a run's result does.
const char* name_in(const TickEvent& event, const char* value) {
  return event.kind == TickEvent::Kind::confirmation ? "state" : value;
}

std::string headline_of(const TickStory& story, const TickEvent& each) {
  std::string text = each.event.text;
  if (each.kind == TickEvent::Kind::run) {
    text = each.rollback_depth == 0
               ? "simulated it"
               : fmt::format("simulated it again, in a rollback of {}", counted(each.rollback_depth, "tick"));
  }
  if (!each.against) return text;
  const Evidence& other = story.events[*each.against].event;
  return fmt::format("{}; against {} #{}:", text, other.source, other.seq);
}

std::string value_text(const TickStory& story, const TickEvent& each, std::string TickEvent::* value) {
  constexpr std::size_t kBytesOfALine = 160;
  if (!each.against) return ticks::abridged(each.*value, kBytesOfALine);
  const std::string changes = ticks::difference_text(
      ticks::difference_between(story.events[*each.against].*value, each.*value), " -> ");
  return changes.empty() ? "the same" : changes;
}

std::string tick_events_text(const TickStory& story) {
  if (story.events.empty()) return {};
  TextTable table("rll");
  table.add({story.has_clock ? "ms" : "frame", "", ""});
  for (const TickEvent& each : story.events) {
    const double ms = (each.aligned_time - story.events.front().aligned_time) * 1000;
    table.add({story.has_clock ? fmt::format("{:.0f}", ms) : std::to_string(each.event.frame),
               fmt::format("{} #{}", each.event.source, each.event.seq), headline_of(story, each)});
    for (const auto& [name, value] : kTickValues) {
      if (!(each.*value).empty())
        table.add({"", "", fmt::format("  {:<6}  {}", name_in(each, name), value_text(story, each, value))});
    }
  }
  return "\n" + table.text("  ");
}

std::string tick_story_text(const TickStory& story, bool colour) {
  const auto runs = std::ranges::count(story.events, TickEvent::Kind::run, &TickEvent::kind);
  std::string text =
      printable(fmt::format("tick {} of {} in match {}: {}", story.tick,
                            ticks::timeline_label(story.timeline, story.client), story.match,
                            runs == 0 ? "never simulated"
                                      : fmt::format("simulated {}{}", story.left_out != 0 ? "at least " : "",
                                                    counted(static_cast<std::uint64_t>(runs), "time"))));
  text += "\n" + tick_events_text(story);
  if (story.left_out != 0) {
    text += fmt::format("\nnote: this is the first {} events of each source, and leaves out {}\n",
                        TickStory::kMostOfASource, grouped(story.left_out));
  }
  for (const Finding& finding : story.findings) text += "\n" + finding_text(finding, colour);
  return text;
}

void write_differences(JsonWriter& out, const TickEvent& each, const TickEvent& other) {
  out.key("against").begin_object().field("source", other.event.source).field("seq", other.event.seq);
  out.key("differs").begin_object();
  for (const auto& [name, value] : kTickValues) {
    if ((each.*value).empty()) continue;
    const ticks::Difference difference = ticks::difference_between(other.*value, each.*value);
    if (difference.fields.empty()) continue;
    out.key(name_in(each, name)).begin_array();
    for (const ticks::FieldDifference& field : difference.fields) {
      if (!field.path.empty()) out.value(field.path);
    }
    out.end_array();
  }
  out.end_object().end_object();
}

void write_tick_event(JsonWriter& out, const TickStory& story, const TickEvent& each) {
  // In the order of TickEvent::Kind.
  constexpr std::array<std::string_view, 3> kTypes = {"tick_simulated", "tick_confirmed", "cue_played"};
  const Evidence& event = each.event;
  out.begin_object().field("source", event.source).field("seq", event.seq).field("frame", event.frame);
  out.field("time", event.time).field("type", kTypes.at(static_cast<std::size_t>(each.kind)));
  out.field("tick", each.tick).field("text", event.text);
  for (const auto& [name, value] : kTickValues) {
    if (!(each.*value).empty()) write_json_or_text(each.*value, out.key(name_in(each, name)));
  }
  if (each.rollback_depth != 0) out.field("rollback_depth", each.rollback_depth);
  if (each.against) write_differences(out, each, story.events[*each.against]);
  out.end_object();
}

}  // namespace

std::string tick_stories_text(std::span<const TickStory> stories, bool colour) {
  std::string text;
  for (const TickStory& story : stories) text += (text.empty() ? "" : "\n") + tick_story_text(story, colour);
  return text;
}

std::string tick_stories_json(std::span<const TickStory> stories) {
  std::string text;
  JsonWriter out(text);
  out.begin_object().key("ticks").begin_array();
  for (const TickStory& story : stories) {
    out.begin_object()
        .field("match", story.match)
        .field("tick", story.tick)
        .field("timeline", story.timeline);
    if (!story.client.empty()) out.field("client", story.client);
    out.key("events").begin_array();
    for (const TickEvent& each : story.events) write_tick_event(out, story, each);
    out.end_array();
    if (story.left_out != 0) out.field("left_out", story.left_out);
    out.key("findings").begin_array();
    for (const Finding& finding : story.findings) write_finding(out, finding);
    out.end_array().end_object();
  }
  out.end_array().end_object();
  return text + "\n";
}

std::string timelines_text(const Match& match, std::span<const TimelineEntry> timelines) {
  constexpr std::size_t kListed = 100;
  const auto cell = [](std::optional<std::uint64_t> tick) { return tick ? std::to_string(*tick) : "-"; };
  TextTable table("lllrrrr");
  table.add({"source", "timeline", "client", "first", "last", "confirmed", "rollbacks"});
  for (const auto& [source, owner, line] : timelines.first(std::min(timelines.size(), kListed))) {
    table.add({std::string(match.sources()[source].text()), std::string(line.timeline.text()),
               std::string(owner.text()), cell(line.first), cell(line.last), cell(line.confirmed),
               grouped(line.rollbacks)});
  }
  return fmt::format(
      "Match {} has these ticks. Choose one with --tick.\n{}{}", printable(match.name()), table.text("  "),
      timelines.size() > kListed ? fmt::format("  and {} more\n", grouped(timelines.size() - kListed)) : "");
}

std::string timelines_json(const Match& match, std::span<const TimelineEntry> timelines) {
  std::string text;
  JsonWriter out(text);
  out.begin_object().key("timelines").begin_array();
  for (const auto& [source, owner, line] : timelines) {
    out.begin_object()
        .field("source", match.sources()[source].text())
        .field("timeline", line.timeline.text());
    if (owner) out.field("client", owner.text());
    if (line.first && line.last) out.field("first", *line.first).field("last", *line.last);
    if (line.confirmed) out.field("confirmed", *line.confirmed);
    out.field("rollbacks", line.rollbacks).end_object();
  }
  out.end_array().end_object();
  return text + "\n";
}

}  // namespace hindsight::replay

#include "replay/print/info_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"

namespace hindsight::replay {

namespace {

constexpr std::array<std::pair<std::string_view, unsigned>, 4> kPercentiles = {
    {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}}};

std::string_view extent_of(const SourceStatus& status) {
  if (status.partial) return "partial";
  return status.stopped ? "whole" : "not stopped";
}

// The most frequent first.
std::vector<std::pair<std::string, std::uint64_t>> by_count(
    const std::map<std::string, std::uint64_t>& counts) {
  std::vector<std::pair<std::string, std::uint64_t>> sorted(counts.begin(), counts.end());
  std::sort(sorted.begin(), sorted.end(),
            [](auto& a, auto& b) { return a.second != b.second ? a.second > b.second : a.first < b.first; });
  return sorted;
}

std::string sources_text(const Statistics& statistics) {
  TextTable table("llllrrll");
  table.add({"match", "source", "role", "profile", "events", "seconds", "recording", "started and labels"});
  std::string limits;
  for (const MatchCounts& match : statistics.matches) {
    for (const SourceCounts& source : match.sources) {
      if (!source.status.past_limit.empty()) {
        limits += printable(fmt::format("note: match {} is incomplete: {} {}", match.name, source.name,
                                        source.status.shortfall())) +
                  "\n";
      }
      std::string notes = source.wall_time;
      for (const auto& [name, value] : source.labels)
        notes += fmt::format("{}{}={}", notes.empty() ? "" : " ", name, value);
      table.add({match.name, source.name,
                 std::string(source.status.role ? to_string(*source.status.role) : "unknown"),
                 std::string(to_string(source.status.profile)), grouped(source.events),
                 fmt::format("{:.1f}", source.seconds), std::string(extent_of(source.status)), notes});
    }
  }
  return table.text("") + limits;
}

std::string abilities_text(const Statistics& statistics) {
  if (statistics.abilities.empty()) return {};
  TextTable table("lrrrl");
  table.add({"ability", "confirmed", "rejected", "rate", "reasons"});
  bool lacks_rate = false;
  for (const auto& [ability, counts] : statistics.abilities) {
    std::string reasons;
    for (const auto& [reason, count] : by_count(counts.reasons)) {
      reasons += fmt::format("{}{} {}", reasons.empty() ? "" : "; ", reason, grouped(count));
    }
    const std::optional<double> rate = counts.rejection_rate();
    lacks_rate |= !rate;
    table.add({ability.empty() ? "(not named)" : ability, grouped(counts.confirmed), grouped(counts.rejected),
               rate ? fmt::format("{:.1f}%", *rate * 100) : "-", reasons});
  }
  return "\n" + table.text("") +
         (lacks_rate ? "note: there is no rate where a source may show only one kind of verdict\n" : "");
}

std::string latencies_text(const Statistics& statistics) {
  TextTable table("lrrrrr");
  const auto add = [&](const char* name, const Latencies& latencies) {
    if (latencies.count() == 0) return;
    if (table.empty()) table.add({"time to", "count", "p50", "p90", "p99", "max"});
    std::vector<std::string> cells = {name, grouped(latencies.count())};
    for (const auto& each : kPercentiles)
      cells.push_back(fmt::format("{:.1f} ms", latencies.percentile_ms(each.second)));
    table.add(std::move(cells));
  };
  add("verdict", statistics.to_verdict);
  add("catch-up", statistics.to_catch_up);
  return table.empty() ? "" : "\n" + table.text("");
}

std::string ticks_text(const TickCounts& ticks) {
  if (ticks.predicted == 0) return {};
  std::string text = fmt::format("\n{} in {} ({:.1f}%)\n", counted(ticks.corrections, "correction"),
                                 counted(ticks.predicted, "predicted tick"), ticks.correction_rate() * 100);
  if (ticks.rollback_depths.count() == 0) return text;
  TextTable table("lrrrrr");
  table.add({"depth in ticks", "count", "p50", "p90", "p99", "max"});
  std::vector<std::string> cells = {"rollback", grouped(ticks.rollback_depths.count())};
  for (const auto& each : kPercentiles)
    cells.push_back(grouped(ticks.rollback_depths.percentile(each.second)));
  table.add(std::move(cells));
  return text + "\n" + table.text("");
}

template <class Value>
void write_map(JsonWriter& out, std::string_view name, const std::map<std::string, Value>& values) {
  out.key(name).begin_object();
  for (const auto& [key, value] : values) out.field(key, value);
  out.end_object();
}

void write_source(JsonWriter& out, const SourceCounts& source) {
  out.begin_object().field("source", source.name);
  if (source.status.role) out.field("role", to_string(*source.status.role));
  out.field("profile", to_string(source.status.profile))
      .field("events", source.events)
      .field("seconds", source.seconds);
  out.field("partial", source.status.partial).field("stopped", source.status.stopped);
  if (!source.status.past_limit.empty()) out.field("past_limit", source.status.past_limit);
  if (!source.wall_time.empty()) out.field("wall_time", source.wall_time);
  write_map(out, "labels", source.labels);
  out.end_object();
}

void write_latencies(JsonWriter& out, std::string_view name, const Latencies& latencies) {
  out.key(name).begin_object().field("count", latencies.count());
  for (const auto& [label, percent] : kPercentiles) {
    if (latencies.count() != 0) out.field(label, latencies.percentile_ms(percent));
  }
  out.end_object();
}

void write_ticks(JsonWriter& out, const TickCounts& ticks) {
  if (ticks.predicted == 0) return;
  out.key("ticks").begin_object().field("predicted", ticks.predicted).field("corrections", ticks.corrections);
  out.field("correction_rate", ticks.correction_rate());
  out.key("rollback_depth").begin_object().field("count", ticks.rollback_depths.count());
  for (const auto& [label, percent] : kPercentiles) {
    if (ticks.rollback_depths.count() != 0) out.field(label, ticks.rollback_depths.percentile(percent));
  }
  out.end_object().end_object();
}

}  // namespace

std::string info_text(const Statistics& statistics) {
  TextTable types("lr");
  types.add({"type", "events"});
  for (const auto& [type, count] : by_count(statistics.types)) types.add({type, grouped(count)});
  return fmt::format("{} in {}\n\n{}{}{}{}\n{}", counted(statistics.events, "event"),
                     counted(statistics.matches.size(), "match", "matches"), sources_text(statistics),
                     abilities_text(statistics), latencies_text(statistics), ticks_text(statistics.ticks),
                     types.text(""));
}

std::string info_json(const Statistics& statistics) {
  std::string text;
  JsonWriter out(text);
  out.begin_object().field("events", statistics.events).key("matches").begin_array();
  for (const MatchCounts& match : statistics.matches) {
    out.begin_object().field("match", match.name).key("sources").begin_array();
    for (const SourceCounts& source : match.sources) write_source(out, source);
    out.end_array().end_object();
  }
  out.end_array().key("abilities").begin_object();
  for (const auto& [ability, counts] : statistics.abilities) {
    out.key(ability).begin_object().field("confirmed", counts.confirmed).field("rejected", counts.rejected);
    if (const auto rate = counts.rejection_rate()) out.field("rejection_rate", *rate);
    write_map(out, "reasons", counts.reasons);
    out.end_object();
  }
  out.end_object();
  write_latencies(out, "time_to_verdict_ms", statistics.to_verdict);
  write_latencies(out, "time_to_catch_up_ms", statistics.to_catch_up);
  write_ticks(out, statistics.ticks);
  write_map(out, "types", statistics.types);
  out.end_object();
  return text + "\n";
}

}  // namespace hindsight::replay

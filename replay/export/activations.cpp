#include <algorithm>
#include <array>
#include <map>

#include "base/error/error.hpp"
#include "replay/check/source_start.hpp"
#include "replay/export/activation_join.hpp"
#include "replay/export/csv_cell.hpp"
#include "replay/export/event_filter.hpp"
#include "replay/export/export_run.hpp"
#include "replay/match/wall_time.hpp"

namespace hindsight::replay {
namespace {

// A later release adds columns only at the end.
constexpr std::array kActivationColumns = {"match",      "source",     "seq",    "time",    "wall_time",
                                           "labels",     "client",     "actor",  "ability", "key",
                                           "parent_key", "outcome",    "server", "reason",  "blocked_by",
                                           "verdict_ms", "catch_up_ms"};

// What all the rows of one source share.
struct RowOrigin {
  RowOrigin(const Match& match, std::size_t source) {
    const auto events = match.read(source);
    const SourceStart start = SourceStart::of(*events->next());
    time = start.time;
    wall_time = start_time(match, source, start.wall_time);
    std::string json;
    JsonWriter out(json);
    out.begin_object();
    for (const Label& label : start.labels) out.field(label.name.text(), label.value.text());
    out.end_object();
    labels_cell = text_cell(json);
  }

  double time = 0;
  std::optional<WallTime> wall_time;
  std::string labels_cell;
};

std::string_view outcome_of(const ActivationRow& row) {
  if (row.heard < Heard::rejected && row.verdict.server) return row.verdict.accepted ? "accepted" : "refused";
  switch (row.heard) {
    case Heard::confirmed:
      return "confirmed";
    case Heard::rejected:
    case Heard::parent_rejected:
      return "rejected";
    case Heard::acknowledged:
      return "acknowledged";
    case Heard::abandoned:
      return "abandoned";
    case Heard::nothing:
      break;
  }
  return row.key != 0 ? "unanswered" : "unknown";
}

std::string_view reason_of(const ActivationRow& row) {
  return row.heard == Heard::parent_rejected && !row.verdict.server ? "parent_rejected"
                                                                    : row.verdict.reason.text();
}

std::string key_cell(Key key) { return key != 0 ? std::to_string(key) : std::string(); }

// It always has a fraction, so that a reader that guesses a column's type from the first rows guesses right.
std::string milliseconds_cell(std::optional<double> seconds) {
  return seconds ? fmt::format("{:.3f}", *seconds * 1000) : std::string();
}

bool row_passes(const ExportFilter& filter, const ActivationRow& row, std::optional<WallTime> when) {
  const auto names_a_side = [&](const std::string& name) {
    return answers_to(row.client.text(), name) ||
           (row.verdict.server && answers_to(row.verdict.server.text(), name));
  };
  return (filter.sources.empty() || std::ranges::any_of(filter.sources, names_a_side)) &&
         filter_allows(filter.keys, row.key) && filter_allows(filter.actors, row.actor.text()) &&
         filter_allows(filter.abilities, row.ability.text()) &&
         (!filter.since || (when && *when >= *filter.since)) &&
         (!filter.until || (when && *when <= *filter.until));
}

}  // namespace

void export_activations(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink) {
  if (!filter.types.empty())
    throw Error("--type chooses events, so it does not go with --format activations");
  ExportRun run(matches, filter, sink);
  append_cells(run.out(), kActivationColumns);
  for (std::size_t place = 0; place < matches.size(); ++place) {
    const auto match = matches.open(place);
    std::map<std::size_t, RowOrigin> origins;
    for_each_activation(*match, [&](const ActivationRow& row) {
      const RowOrigin& origin = origins.try_emplace(row.source, *match, row.source).first->second;
      std::optional<WallTime> when = origin.wall_time;
      if (when) *when += bounded_duration(row.time - origin.time);
      if (!row_passes(filter, row, when)) return;
      const std::array<std::string, kActivationColumns.size()> cells = {
          text_cell(match->name()),
          text_cell(match->sources()[row.source].text()),
          plain_cell(row.seq),
          fmt::format("{:.6f}", row.time),
          when ? format_timestamp(*when) : std::string(),
          origin.labels_cell,
          text_cell(row.client.text()),
          text_cell(row.actor.text()),
          text_cell(row.ability.text()),
          key_cell(row.key),
          key_cell(row.parent_key),
          std::string(outcome_of(row)),
          text_cell(row.verdict.server.text()),
          text_cell(reason_of(row)),
          text_cell(row.verdict.blocked_by.text()),
          milliseconds_cell(row.to_verdict),
          milliseconds_cell(row.to_catch_up)};
      run.note_passed();
      append_cells(run.out(), cells);
    });
  }
  run.finish("activation");
}

}  // namespace hindsight::replay

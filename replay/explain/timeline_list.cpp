#include "replay/explain/timeline_list.hpp"

namespace hindsight::replay {

std::vector<TimelineEntry> list_timelines(const Match& match) {
  std::vector<TimelineEntry> entries;
  TupleMap<bool> owned;
  for (std::size_t source = 0; source < match.sources().size(); ++source) {
    ticks::Progress progress;
    const auto cursor = match.read(source);
    while (const Event* event = cursor->next()) progress.read(event->body);
    for (const ticks::TimelineProgress& line : progress.timelines()) {
      entries.push_back({source, line.client, line});
      if (line.client) owned[{line.timeline, line.client}] = true;
    }
  }
  for (TimelineEntry& entry : entries) {
    const Name source = match.sources()[entry.source];
    if (!entry.owner && owned.contains({entry.progress.timeline, source})) entry.owner = source;
  }
  return entries;
}

std::optional<TickName> tick_of(const EventBody& body) {
  if (const auto* step = std::get_if<event::TickSimulated>(&body))
    return TickName{step->tick, step->timeline, step->client};
  if (const auto* confirmation = std::get_if<event::TickConfirmed>(&body))
    return TickName{confirmation->tick, confirmation->timeline, confirmation->client};
  const auto* cue = std::get_if<event::CuePlayed>(&body);
  if (cue != nullptr && cue->timeline && cue->tick) return TickName{*cue->tick, cue->timeline};
  return std::nullopt;
}

std::optional<TickName> tick_at(const Match& match, std::size_t source, const Point& point) {
  std::optional<TickName> latest;
  const auto cursor = match.read(source);
  for (const Event* event = cursor->next(); event != nullptr && point.includes(*event);
       event = cursor->next()) {
    if (const auto named = tick_of(event->body)) latest = named;
  }
  return latest;
}

}  // namespace hindsight::replay

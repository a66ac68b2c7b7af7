#include "replay/explain/tick_trips.hpp"

#include <algorithm>
#include <optional>

namespace hindsight::replay {

void TickTrips::Sample::add(std::uint64_t tick, const Event& event) {
  constexpr std::size_t kMostSightings = 512;
  if (tick % stride != 0 || (!sightings.empty() && tick <= sightings.back().tick)) return;
  sightings.push_back({tick, {event.seq, event.frame, event.time}});
  // Strides are powers of two, so any two samples of a stretch have ticks in common.
  while (sightings.size() > kMostSightings) {
    stride *= 2;
    std::erase_if(sightings, [&](const Sighting& each) { return each.tick % stride != 0; });
  }
}

void TickTrips::note(std::size_t source, const SourceStatus& status, const Event& event) {
  constexpr std::size_t kMostTimelines = 4096;
  Source& own = sources_[source];
  own.is_server = status.is_server();
  own.timebase = best_timebase(status);
  own.has_ticks = true;
  const auto samples_of = [&](const auto& body) {
    const NameTuple id{body.timeline, body.client};
    return own.timelines.size() < kMostTimelines ? &own.timelines[id] : find_in(own.timelines, id);
  };
  if (const auto* step = std::get_if<event::TickSimulated>(&event.body)) {
    if (Samples* samples = samples_of(*step)) samples->simulated.add(step->tick, event);
    return;
  }
  const auto& confirmation = std::get<event::TickConfirmed>(event.body);
  // It confirms the ticks before it too.
  if (Samples* samples = own.is_server ? nullptr : samples_of(confirmation))
    samples->confirmed.add(confirmation.tick - confirmation.tick % samples->confirmed.stride, event);
}

void TickTrips::count_if_clockless(std::size_t source, const SourceStatus& status) {
  const Timebase best = best_timebase(status);
  // A source that gives one time throughout, and not 0, did record when it all happened.
  if (best == Timebase::clock || (best == Timebase::events && status.time != 0)) return;
  sources_.try_emplace(source, Source{.timebase = best});
}

Timebase TickTrips::timebase_of(std::size_t source) const {
  const Source* own = find_in(sources_, source);
  return own != nullptr ? own->timebase : Timebase::clock;
}

bool TickTrips::is_aligned_by_ticks_alone(std::size_t source) const {
  const Source* own = find_in(sources_, source);
  return own != nullptr && own->has_ticks && own->timebase != Timebase::clock;
}

void TickTrips::add_trip(std::vector<Trip>& trips, std::size_t from, const Sample& sent, std::size_t to,
                         const Sample& received) const {
  std::optional<double> quickest;
  for (const Sighting& arrival : received.sightings) {
    const auto start = std::ranges::lower_bound(sent.sightings, arrival.tick, {}, &Sighting::tick);
    if (start == sent.sightings.end() || start->tick != arrival.tick) continue;
    const double seemed = seconds_of(arrival.at, timebase_of(to)) - seconds_of(start->at, timebase_of(from));
    quickest = std::min(quickest.value_or(seemed), seemed);
  }
  if (quickest) trips.push_back({from, to, *quickest});
}

std::vector<Trip> TickTrips::trips(const Match& match) const {
  // Whom a timeline's other sources are compared with: its server, or else the first of its peers.
  TupleMap<std::pair<std::size_t, const Samples*>> references;
  for (const bool servers : {true, false}) {
    for (const auto& [source, own] : sources_) {
      if (own.is_server != servers) continue;
      for (const auto& [id, samples] : own.timelines) references.try_emplace(id, source, &samples);
    }
  }
  std::vector<Trip> found;
  for (const auto& [source, own] : sources_) {
    if (own.is_server) continue;
    for (const auto& [id, samples] : own.timelines) {
      const auto* own_server = find_in(references, NameTuple{id.first, match.sources()[source]});
      const auto [other, theirs] = own_server != nullptr ? *own_server : references.at(id);
      if (other == source) continue;
      add_trip(found, other, theirs->simulated, source, samples.confirmed);
      // A server that steps a shared world waits for nobody's input.
      add_trip(found, source, samples.simulated, other,
               own_server != nullptr ? theirs->simulated : theirs->confirmed);
    }
  }
  return found;
}

}  // namespace hindsight::replay

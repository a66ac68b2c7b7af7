#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <set>

#include "schemas/events/event_fields.hpp"
#include "services/viewer/documents.hpp"

namespace hindsight::viewer {

namespace {

// So that an outline stays small, however many names a game makes up.
constexpr std::size_t kMostNamesOutlined = 1000;

// For each client, the place of the first server that dealt with it.
replay::NameMap<std::size_t> servers_of_clients(const replay::MatchIndex& index) {
  replay::NameMap<std::size_t> servers;
  for (std::size_t place = 0; place < index.sources().size(); ++place) {
    const replay::IndexedSource& source = index.sources()[place];
    if (!source.status.is_server()) continue;
    for (const replay::KeyEntry& key : source.keys) servers.try_emplace(key.id.client, place);
    for (const auto& timeline : source.timelines) servers.try_emplace(timeline.client, place);
  }
  return servers;
}

void write_sources(JsonWriter& out, const replay::MatchIndex& index) {
  const auto servers = servers_of_clients(index);
  for (const replay::IndexedSource& source : index.sources()) {
    const std::string_view name = source.name.text();
    out.begin_object().field("name", name).field("shortName", replay::short_name(name));
    if (source.status.role) out.field("role", to_string(*source.status.role));
    if (const std::size_t* server = replay::find_in(servers, source.name)) out.field("server", *server);
    out.field("stopped", source.status.stopped);
    out.field("keys", !source.keys.empty()).field("ticks", !source.tick_marks.empty());
    if (source.clock.timebase != replay::Timebase::clock)
      out.field("timedBy", source.clock.timebase == replay::Timebase::frames ? "frame" : "event");
    out.field("offset", source.clock.offset);
    if (source.clock.uncertainty) out.field("uncertainty", *source.clock.uncertainty);
    out.end_object();
  }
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

struct OutlinedActor {
  std::set<std::string_view> owners;
  std::map<std::string_view, std::size_t> changes;  // By attribute.
  std::size_t all_changes = 0;
  // The times of the first change and the last.
  double from = std::numeric_limits<double>::max();
  double to = 0;
};

// The first few entries of a map, with the greatest weight first, and otherwise in its order.
template <class Map, class Weigh>
auto heaviest_of(const Map& map, std::size_t most, Weigh weigh) {
  std::vector<const typename Map::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::ranges::sort(entries, [&](const auto* a, const auto* b) {
    return std::pair(weigh(b->second), a->first) < std::pair(weigh(a->second), b->first);
  });
  entries.resize(std::min(most, entries.size()));
  return entries;
}

void write_actors(JsonWriter& out, const replay::MatchIndex& index) {
  constexpr std::size_t kMostAttributes = 32;
  std::map<std::string_view, OutlinedActor> actors;
  for (const auto& [actor, owner] : index.ownerships()) actors[actor].owners.insert(owner);
  for (const replay::IndexedSource& source : index.sources()) {
    for (const auto& [id, samples] : source.samples) {
      if (samples.empty()) continue;
      OutlinedActor& actor = actors[id.first.text()];
      actor.changes[id.second.text()] += samples.size();
      actor.all_changes += samples.size();
      actor.from = std::min(actor.from, source.at(samples.front().seq).time);
      actor.to = std::max(actor.to, source.at(samples.back().seq).time);
    }
  }
  const auto weigh = [](const OutlinedActor& each) {
    return std::pair(!each.owners.empty(), each.all_changes);
  };
  for (const auto* entry : heaviest_of(actors, kMostNamesOutlined, weigh)) {
    const auto& [name, actor] = *entry;
    out.begin_object()
        .field("name", name)
        .field("from", std::min(actor.from, actor.to))
        .field("to", actor.to);
    out.key("owners").begin_array();
    for (const std::string_view owner : actor.owners) out.value(owner);
    out.end_array().key("attributes").begin_array();
    for (const auto* changes : heaviest_of(actor.changes, kMostAttributes, std::identity()))
      out.value(changes->first);
    out.end_array().end_object();
  }
}

void write_abilities(JsonWriter& out, const replay::MatchIndex& index) {
  replay::NameMap<bool> written;
  for (const replay::IndexedSource& source : index.sources()) {
    for (const replay::KeyEntry& key : source.keys) {
      if (key.ability && written.size() < kMostNamesOutlined && written.try_emplace(key.ability).second)
        out.value(key.ability.text());
    }
  }
}

}  // namespace

std::string outline_document(const ListedMatch& match, const replay::MatchIndex& index) {
  std::string text;
  JsonWriter out(text);
  out.begin_object().field("name", match.name()).field("edition", match.edition());
  out.field("opening", !index.is_whole()).field("events", index.size());
  write_slice_times(out, index);
  write_sources(out.key("sources").begin_array(), index);
  write_actors(out.end_array().key("actors").begin_array(), index);
  write_abilities(out.end_array().key("abilities").begin_array(), index);
  out.end_array().key("types").begin_array();
  for (std::size_t type = 1; type < kEventTypes; ++type) out.value(type_name(blank_event(type)));
  out.end_array().end_object();
  return text;
}

}  // namespace hindsight::viewer

#include <algorithm>
#include <set>

#include "base/error/error.hpp"
#include "replay/explain/timeline_list.hpp"
#include "replay/export/event_filter.hpp"
#include "schemas/events/event_fields.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "services/viewer/documents.hpp"

namespace hindsight::viewer {

namespace {

using replay::IndexedSource;
using replay::KeyEntry;
using replay::Stamp;

// The values that a plot starts from.
void write_values(JsonWriter& out, std::size_t source, const replay::SourceModel& model) {
  for (const auto& [actor, state] : model.actors()) {
    for (const auto& [name, attribute] : state.attributes) {
      out.begin_object().field("source", source).field("actor", actor.text()).field("attribute", name.text());
      out.field("value", attribute.current()).end_object();
    }
  }
}

// A tick is text, since a page would round a large number.
void write_tick(JsonWriter& out, const IndexedSource& source, const Event& event, std::uint64_t tick) {
  const replay::TickMark& mark =
      *std::ranges::lower_bound(source.tick_marks, event.seq, {}, &replay::TickMark::seq);
  out.key("tick").begin_object().field("number", std::to_string(tick)).field("kind", to_string(mark.kind));
  const replay::ticks::TimelineProgress& line = source.timelines[mark.timeline];
  out.field("timeline", line.timeline.text());
  if (line.client) out.field("client", line.client.text());
  out.field("label", replay::ticks::timeline_label(line.timeline.text(), line.client.text()));
  out.field("depth", mark.depth).field("unconfirmed", mark.unconfirmed).end_object();
  // Its input and states may be large, and are in the slice's states.
  out.key("fields").begin_object().field("type", type_name(event.body)).end_object();
}

// The page filters by comparing these, and so needs no rule for what an event is about.
void write_terms(JsonWriter& out, const replay::EventTerms& terms) {
  if (terms.actor) out.field("actor", terms.actor.text());
  if (terms.ability) out.field("ability", terms.ability.text());
  if (terms.keys == decltype(terms.keys){}) return;
  out.key("keyNumbers").begin_array();
  for (const replay::Key key : terms.keys) {
    if (key != 0) out.value(key);
  }
  out.end_array();
}

void write_event(JsonWriter& out, std::size_t source, const IndexedSource& indexed, const Stamp& stamp,
                 const replay::SourceWalk& walk, const Event& event) {
  const replay::Evidence cited = walk.cite();
  out.begin_object().field("rank", stamp.rank).field("source", source).field("seq", event.seq);
  out.field("frame", event.frame).field("time", stamp.time).field("text", cited.text);
  write_terms(out, replay::terms_of(walk, event, indexed.ability_of_key(stamp)));
  if (!cited.change.empty()) out.field("change", cited.change);
  if (stamp.key != 0) out.field("key", stamp.key);
  if (!walk.changes().empty()) {
    out.key("values").begin_array();
    for (const replay::Change& change : walk.changes())
      out.begin_array().value(change.attribute.text()).value(change.after).end_array();
    out.end_array();
  }
  const auto named = replay::tick_of(event.body);
  if (named && !std::holds_alternative<event::CuePlayed>(event.body)) {
    write_tick(out, indexed, event, named->tick);
  } else {
    write_event_fields(out.key("fields").begin_object(), event);
    out.end_object();
  }
  out.end_object();
}

void write_key(JsonWriter& out, std::size_t place, const IndexedSource& source, std::size_t id) {
  const KeyEntry& key = source.keys[id - 1];
  const Stamp& first = source.at(key.seq);
  const Stamp& last = source.at(source.end_of(key));
  out.begin_object().field("source", place).field("id", id).field("number", key.id.number());
  out.field("client", key.id.client.text()).field("issue", key.id.index);
  out.field("ability", key.ability.text()).field("actor", key.actor.text()).field("data", key.carries_data);
  out.field("outcome", to_string(key.outcome)).field("rank", first.rank);
  out.field("from", first.time).field("to", last.time);
  if (key.decided != 0) {
    const Stamp& decided = source.at(key.decided);
    out.key("decided").begin_object().field("rank", decided.rank).field("time", decided.time).end_object();
  }
  if (key.parent) out.field("parent", *key.parent + 1);
  out.end_object();
}

// Those that its events are about, their parents, and the newest of those that span it.
std::set<std::size_t> keys_crossing(const IndexedSource& source, std::size_t slice) {
  constexpr std::size_t kMostSpanning = 64;
  const SliceRange range(source, slice);
  std::set<std::size_t> ids;
  const Seq before = range.begin == 0 ? 0 : source.stamps[range.begin - 1].seq;
  const Seq last = range.end == 0 ? 0 : source.stamps[range.end - 1].seq;
  const auto begun_by = [&](Seq seq) -> std::size_t {
    return std::ranges::partition_point(source.keys, [&](auto& key) { return key.seq <= seq; }) -
           source.keys.begin();
  };
  const std::size_t earlier = begun_by(before);
  for (std::size_t id = earlier; id != 0 && source.waits_until[id - 1] > before; --id) {
    if (source.end_of(source.keys[id - 1]) > before) ids.insert(id);
    if (ids.size() == kMostSpanning) break;
  }
  for (std::size_t id = begun_by(last); id > earlier; --id) ids.insert(id);
  for (std::size_t each = range.begin; each < range.end; ++each) {
    if (source.stamps[each].key != 0) ids.insert(source.stamps[each].key);
  }
  for (const std::size_t id : std::set(ids)) {
    if (const auto parent = source.keys[id - 1].parent) ids.insert(*parent + 1);
  }
  return ids;
}

void write_messages(JsonWriter& out, const replay::MatchIndex& index, std::size_t slice) {
  const auto write_end = [&](std::string_view name, const replay::Moment& end) {
    const Stamp& stamp = index.sources()[end.source].at(end.seq);
    out.key(name).begin_object().field("source", end.source).field("key", stamp.key);
    out.field("rank", stamp.rank).field("time", stamp.time).end_object();
  };
  const auto first = static_cast<replay::Rank>(slice * kSliceEvents);
  for (const replay::Message& message : index.messages_between(first, first + kSliceEvents)) {
    out.begin_object().field("kind", to_string(message.kind));
    write_end("sent", message.sent);
    write_end("received", message.received);
    out.end_object();
  }
}

}  // namespace

const Event& next_of(replay::SourceWalk& walk) {
  const Event* event = walk.next();
  if (event == nullptr) throw Error("the input changed while it was being read");
  return *event;
}

const IndexedSource* source_named(const replay::MatchIndex& index, std::string_view name) {
  const auto found = std::ranges::find(index.sources(), name, [](auto& each) { return each.name.text(); });
  return found != index.sources().end() && !found->stamps.empty() ? &*found : nullptr;
}

const Stamp* locate(const replay::MatchIndex& index, std::string_view source, Seq seq) {
  const IndexedSource* found = source_named(index, source);
  return found != nullptr ? &found->at(seq) : nullptr;
}

std::string events_document(replay::MatchIndex& index, std::size_t slice) {
  const auto sources = index.sources();
  std::string text;
  JsonWriter out(text);
  out.begin_object().key("values").begin_array();
  for (std::size_t source = 0; source < sources.size(); ++source)
    write_values(out, source, index.walk_after(source, SliceRange(sources[source], slice).begin).model());
  out.end_array().key("events").begin_array();
  for (std::size_t source = 0; source < sources.size(); ++source) {
    const SliceRange range(sources[source], slice);
    replay::SourceWalk& walk = index.walk_after(source, range.begin);
    for (std::size_t each = range.begin; each < range.end; ++each)
      write_event(out, source, sources[source], sources[source].stamps[each], walk, next_of(walk));
  }
  out.end_array().key("keys").begin_array();
  for (std::size_t source = 0; source < sources.size(); ++source) {
    for (const std::size_t id : keys_crossing(sources[source], slice))
      write_key(out, source, sources[source], id);
  }
  write_messages(out.end_array().key("messages").begin_array(), index, slice);
  out.end_array().end_object();
  return text;
}

}  // namespace hindsight::viewer

#include "replay/print/state_output.hpp"

#include <fmt/format.h>

#include "base/json/json_value.hpp"
#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/keys/model/wording.hpp"
#include "replay/ticks/progress/progress.hpp"
#include "replay/ticks/values/difference.hpp"

namespace hindsight::replay {

namespace {

std::string point_text(const SourceState& state) {
  return fmt::format("{} after #{} (frame {}, {:.3f} s)", printable(state.source), state.seq, state.frame,
                     state.time);
}

std::string breakdown_text(const AttributeState& attribute) {
  std::string text =
      fmt::format("base {}{}", number_text(attribute.base), attribute.base_recorded ? "" : " (assumed)");
  for (const Contribution& part : attribute.contributions) {
    text += fmt::format(", {} {} by {}{}", to_string(part.op), number_text(part.value), part.effect,
                        part.origin == Origin::predicted ? " (predicted)" : "");
  }
  if (attribute.min) text += ", at least " + number_text(*attribute.min);
  if (attribute.max) text += ", at most " + number_text(*attribute.max);
  return text;
}

void add_rows(TextTable& table, const char* kind, const std::vector<SideEffectState>& all) {
  for (const SideEffectState& each : all) {
    table.add({kind, each.name,
               fmt::format("{}{}, handle {}, since #{}", to_string(each.origin),
                           under_key(each.key, each.server_key), each.handle, each.since)});
  }
}

std::string actor_text(const ActorState& actor) {
  TextTable table("lll");
  for (const AttributeState& attribute : actor.attributes) {
    table.add(
        {"attribute", attribute.name + " " + number_text(attribute.current), breakdown_text(attribute)});
  }
  for (const std::string& tag : actor.tags) table.add({"tag", tag});
  add_rows(table, "effect", actor.effects);
  add_rows(table, "action", actor.actions);
  for (const ActivationState& running : actor.abilities) {
    table.add(
        {"ability", running.ability,
         fmt::format("running{}, since #{}", under_key(running.key, running.server_key), running.since)});
  }
  return fmt::format("\n{}\n{}", printable(actor.name), table.empty() ? "  nothing\n" : table.text("  "));
}

void write_key(JsonWriter& out, Key key, bool server_key) {
  if (key != 0) out.field("key", key);
  if (key != 0 && server_key) out.field("server_key", true);
}

void write_side_effects(JsonWriter& out, std::string_view kind, const std::vector<SideEffectState>& all) {
  out.key(std::string(kind) + "s").begin_array();
  for (const SideEffectState& each : all) {
    out.begin_object()
        .field("handle", each.handle)
        .field(kind, each.name)
        .field("origin", to_string(each.origin));
    write_key(out, each.key, each.server_key);
    out.end_object();
  }
  out.end_array();
}

void write_actor(JsonWriter& out, const ActorState& actor) {
  out.key(actor.name).begin_object().key("attributes").begin_object();
  for (const AttributeState& attribute : actor.attributes) {
    out.key(attribute.name).begin_object().field("base", attribute.base).field("current", attribute.current);
    out.end_object();
  }
  out.end_object().key("tags").begin_array();
  for (const std::string& tag : actor.tags) out.value(tag);
  out.end_array();
  write_side_effects(out, "effect", actor.effects);
  if (!actor.actions.empty()) write_side_effects(out, "action", actor.actions);
  out.key("abilities").begin_array();
  for (const ActivationState& running : actor.abilities) {
    out.begin_object().field("ability", running.ability);
    write_key(out, running.key, running.server_key);
    out.end_object();
  }
  out.end_array().end_object();
}

std::string timeline_text(const TimelineState& line) {
  constexpr std::size_t kBytesShown = 400;
  TextTable table("ll");
  if (line.tick) {
    table.add({"tick", std::to_string(*line.tick)});
    table.add({"result", ticks::abridged(line.result, kBytesShown)});
  }
  table.add({"confirmed", line.confirmed ? std::to_string(*line.confirmed) : "none"});
  return fmt::format("\ntimeline {}\n{}", printable(ticks::timeline_label(line.name, line.client)),
                     table.text("  "));
}

void write_timelines(JsonWriter& out, const std::vector<TimelineState>& timelines) {
  out.key("timelines").begin_array();
  for (const TimelineState& line : timelines) {
    out.begin_object().field("timeline", line.name);
    if (!line.client.empty()) out.field("client", line.client);
    if (line.tick) write_json_or_text(line.result, out.field("tick", *line.tick).key("result"));
    if (line.confirmed) out.field("confirmed", *line.confirmed);
    out.end_object();
  }
  out.end_array();
}

JsonWriter& write_point(JsonWriter& out, const SourceState& state) {
  return out.field("source", state.source)
      .field("seq", state.seq)
      .field("frame", state.frame)
      .field("time", state.time);
}

}  // namespace

std::string state_text(const SourceState& state) {
  std::string keys;
  for (const Key key : state.pending_keys) keys += fmt::format("{}{}", keys.empty() ? "" : ", ", key);
  std::string text = point_text(state) + "\n";
  if (!keys.empty() || state.timelines.empty())
    text += fmt::format("pending keys: {}\n", keys.empty() ? "none" : keys);
  if (!state.past_limit.empty())
    text += printable("note: replay stopped at a limit " + state.past_limit) + "\n";
  if (state.partial)
    text += "note: this source is partial, so some of its state may be missing or out of date\n";
  TextTable actions("lll");
  add_rows(actions, "action", state.actions);
  text += actions.text("");
  for (const TimelineState& line : state.timelines) text += timeline_text(line);
  for (const ActorState& actor : state.actors) text += actor_text(actor);
  return text;
}

std::string state_json(const SourceState& state) {
  std::string text;
  JsonWriter out(text);
  write_point(out.begin_object(), state).field("partial", state.partial).key("pending_keys").begin_array();
  for (const Key key : state.pending_keys) out.value(key);
  out.end_array();
  if (!state.past_limit.empty()) out.field("past_limit", state.past_limit);
  if (!state.actions.empty()) write_side_effects(out, "action", state.actions);
  if (!state.timelines.empty()) write_timelines(out, state.timelines);
  out.key("actors").begin_object();
  for (const ActorState& actor : state.actors) write_actor(out, actor);
  out.end_object().end_object();
  return text + "\n";
}

std::string difference_text(const SourceState& left, const SourceState& right) {
  const std::string heading = fmt::format("{} against {}\n", point_text(left), point_text(right));
  const std::vector<Difference> found = differences(left, right);
  if (found.empty()) return heading + "no differences\n";
  TextTable table("llll");
  table.add({"actor", "field", fmt::format("{} #{}", left.source, left.seq),
             fmt::format("{} #{}", right.source, right.seq)});
  for (const Difference& each : found) {
    table.add({each.actor, each.field, each.left.value_or("-"), each.right.value_or("-")});
  }
  return heading + table.text("  ");
}

std::string difference_json(const SourceState& left, const SourceState& right) {
  std::string text;
  JsonWriter out(text);
  write_point(out.begin_object().key("left").begin_object(), left).end_object();
  write_point(out.key("right").begin_object(), right).end_object();
  out.key("differences").begin_array();
  for (const Difference& each : differences(left, right)) {
    out.begin_object();
    if (!each.actor.empty()) out.field("actor", each.actor);
    out.field("field", each.field);
    if (each.left) out.field("left", *each.left);
    if (each.right) out.field("right", *each.right);
    out.end_object();
  }
  out.end_array().end_object();
  return text + "\n";
}

}  // namespace hindsight::replay

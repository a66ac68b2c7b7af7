#include "replay/export/perfetto_writer.hpp"

#include <cmath>
#include <utility>

#include "schemas/events/event_fields.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::replay {

namespace {

// Ends a record with an object of one field.
template <class Value>
void close_with(JsonWriter out, std::string_view object, std::string_view field, const Value& value) {
  out.key(object).begin_object().field(field, value).end_object().end_object();
}

}  // namespace

PerfettoWriter::PerfettoWriter(ExportRun& run) : run_(&run) { run.out() += R"({"traceEvents":[)"; }

JsonWriter PerfettoWriter::record(std::string_view phase, std::string_view category, std::string_view name,
                                  Spot at) {
  std::string& text = run_->out();
  text += std::exchange(first_, false) ? "\n" : ",\n";
  JsonWriter out(text);
  out.begin_object().field("ph", phase).field("cat", category).field("name", name);
  out.field("pid", at.lane).field("tid", at.lane).field("ts", at.micros);
  return out;
}

std::uint64_t PerfettoWriter::add_lane(std::string_view name) {
  const Spot at{++lanes_, 0};
  close_with(record("M", "__metadata", "process_name", at), "args", "name", name);
  close_with(record("M", "__metadata", "thread_name", at), "args", "name", "events");
  return at.lane;
}

void PerfettoWriter::slice(Spot at, std::string_view name, const Event& event) {
  JsonWriter out = record("X", type_name(event.body), name, at);
  out.field("dur", 1).key("args").begin_object();
  out.field("seq", event.seq).field("frame", event.frame).field("time", event.time);
  write_event_fields(out, event);
  out.end_object().end_object();
}

void PerfettoWriter::arrow(std::string_view name, Spot from, Spot to) {
  record("s", "flow", name, from).field("id", ++ids_).end_object();
  record("f", "flow", name, to).field("id", ids_).field("bp", "e").end_object();
}

void PerfettoWriter::counter(Spot at, std::string_view category, std::string_view name, double value) {
  if (std::isfinite(value)) close_with(record("C", category, name, at), "args", "current", value);
}

void PerfettoWriter::marker(Spot at, std::string_view name, std::string_view message) {
  close_with(record("i", "finding", name, at).field("s", "p"), "args", "message", message);
}

std::uint64_t PerfettoWriter::begin_lifetime(Spot at, std::string_view name) {
  close_with(record("b", "lifetime", name, at), "id2", "local", std::to_string(++ids_));
  return ids_;
}

void PerfettoWriter::end_lifetime(Spot at, std::string_view name, std::uint64_t id) {
  close_with(record("e", "lifetime", name, at), "id2", "local", std::to_string(id));
}

void PerfettoWriter::finish() { run_->out() += "\n]}\n"; }

}  // namespace hindsight::replay
